// The Potts recursion by listing every case, from the definitions in Mézard and Montanari.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <vector>

namespace cavity::test {

/// The unconditional law of a posterior: each value with its probability.
using Law = std::map<std::vector<double>, double>;

class Enumeration {
 public:
  Enumeration(int q, double eps) : q_(q), eps_(eps) {}

  [[nodiscard]] Law leaves() const {
    Law law;
    for (int x = 0; x < q_; ++x) {
      std::vector<double> eta(q_);
      eta[x] = 1;
      law[eta] = 1.0 / q_;
    }
    return law;
  }

  /// The root's law, when the number of its children has the law `degrees`.
  [[nodiscard]] Law merge(const Law& child, const std::map<int, double>& degrees) const {
    Law law;
    for (const auto& [degree, share] : degrees) {
      for (const auto& [product, weight] : products(child, degree)) {
        const double z = mean(product);
        if (z == 0) continue;
        std::vector<double> eta = product;
        for (double& p : eta) p /= z * q_;
        law[eta] += share * weight * z;
      }
    }
    return law;
  }

  /// Σ = −E z_v log z_v + (mean degree / 2) E z_e log z_e.
  [[nodiscard]] double complexity(const Law& law, const std::map<int, double>& degrees) const {
    double edge = 0;
    for (const auto& [message, weight] : products(law, 1)) {
      for (const auto& [eta, other_weight] : law) {
        double z = 0;
        for (int x = 0; x < q_; ++x) z += message[x] * eta[x];
        edge += weight * other_weight * x_log_x(z);
      }
    }
    double total = 0;
    for (const auto& [degree, share] : degrees) {
      total += share * degree / 2 * edge;
      for (const auto& [product, weight] : products(law, degree)) {
        total -= share * weight * x_log_x(mean(product));
      }
    }
    return total;
  }

  struct Moments {
    double psi = 0;
    double information = 0;
    double tv = 0;
    double frozen = 0;
    double accuracy = 0;
  };

  [[nodiscard]] Moments moments(const Law& law) const {
    Moments m;
    for (const auto& [eta, weight] : law) {
      for (const double p : eta) {
        m.psi += weight * std::pow(p - 1.0 / q_, 2);
        m.information += weight * x_log_x(p * q_) / q_ / std::numbers::ln2;
        m.tv += weight * std::abs(p - 1.0 / q_) / 2;
      }
      m.frozen += std::ranges::count(eta, 0.0) == q_ - 1 ? weight : 0;
      m.accuracy += weight * std::ranges::max(eta);
    }
    return m;
  }

 private:
  static double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

  [[nodiscard]] double mean(const std::vector<double>& v) const {
    double sum = 0;
    for (const double value : v) sum += value;
    return sum / q_;
  }

  /// The law of Π_i q Σ_y π(y|x) η_i(y) over independent children.
  [[nodiscard]] Law products(const Law& child, int count) const {
    if (count == 0) return {{std::vector<double>(q_, 1.0), 1.0}};
    Law law;
    for (const auto& [before, weight] : products(child, count - 1)) {
      for (const auto& [eta, child_weight] : child) {
        std::vector<double> product = before;
        for (int x = 0; x < q_; ++x) {
          double message = 0;
          for (int y = 0; y < q_; ++y) message += (x == y ? 1 - eps_ : eps_ / (q_ - 1)) * eta[y];
          product[x] *= q_ * message;
        }
        law[product] += weight * child_weight;
      }
    }
    return law;
  }

  int q_;
  double eps_;
};

}  // namespace cavity::test
