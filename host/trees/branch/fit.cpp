#include "host/trees/branch/fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/polynomial.hpp>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <optional>

namespace cavity {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Polynomial = boost::math::tools::polynomial<double>;
using enum Landmark::Type;

constexpr int grid_steps = 60;

double lowest_point(const Polynomial& p) {
  constexpr double step = 2.0 / grid_steps;
  double best = -1;
  for (int i = 1; i <= grid_steps; ++i) {
    if (p(-1 + i * step) < p(best)) best = -1 + i * step;
  }
  return boost::math::tools::brent_find_minima(p, std::max(-1.0, best - step),
                                               std::min(1.0, best + step), 26)
      .first;
}

/// The rising root in [−3, 3] nearest the middle; failing that, the end that it lies beyond.
double rising_root(const Polynomial& p, double lowest) {
  constexpr double reach = 3;
  const double step = (reach - lowest) / grid_steps;
  std::optional<double> best;
  for (int i = 0; i < grid_steps; ++i) {
    const double left = lowest + i * step;
    if (p(left) >= 0 || p(left + step) < 0) continue;
    const double u = boost::math::tools::bisect(p, left, left + step, [](double a, double b) {
                       return std::abs(a - b) < 1e-10;
                     }).first;
    if (!best || std::abs(u) < std::abs(*best)) best = u;
  }
  return best.value_or(p(0) < 0 ? reach : lowest);
}

/// The factor that brings the control variate to about 1, or 0 if it is not to be trusted: if its
/// mean is not 0, or if it has become so precise that the rounding of floats would show.
double variate_scale(std::span<const Sample> samples) {
  const auto count = static_cast<double>(samples.size());
  double updates = 0;
  for (const Sample& sample : samples) updates += sample.updates;
  const auto [mean, error] = mean_of(
      samples, [&](const Sample& run) { return run.variate * run.updates * count / updates; });
  return error > 2e-7 && std::abs(mean) < 5 * error ? 1 / (error * std::sqrt(count)) : 0;
}

/// Weighted least squares of every column at once, from which one sample can be left out.
class Regression {
 public:
  Regression(std::span<const Sample> samples, const Window& window, const Landmark& landmark,
             int degree)
      : window_(window),
        landmark_(landmark),
        terms_(degree + 1),
        variate_scale_(variate_scale(samples)),
        design_(terms_ + (variate_scale_ > 0 ? 2 : 1), std::ssize(samples)),
        data_(std::ssize(samples.front().means), std::ssize(samples)) {
    for (Index i = 0; i < std::ssize(samples); ++i) {
      const Sample& sample = samples[i];
      const double weight = std::sqrt(sample.updates / samples.front().updates);
      for (int power = 0; power <= degree; ++power) {
        design_(power, i) = weight * std::pow(window.position(sample.abscissa), power);
      }
      design_(terms_, i) = weight * 1024 / sample.members;
      if (variate_scale_ > 0) design_(terms_ + 1, i) = weight * sample.variate * variate_scale_;
      data_.col(i) = weight * Eigen::Map<const VectorXd>(sample.means.data(), data_.rows());
    }
    normal_ = design_.lazyProduct(design_.transpose());
    moments_ = design_.lazyProduct(data_.transpose());
  }

  /// Every column's value at the point sought, then that point's position, then the fit's `rise`.
  [[nodiscard]] VectorXd evaluate(std::optional<Index> left_out) const {
    MatrixXd normal = normal_;
    MatrixXd moments = moments_;
    if (left_out) {
      normal -= design_.col(*left_out) * design_.col(*left_out).transpose();
      moments -= design_.col(*left_out) * data_.col(*left_out).transpose();
    }
    const MatrixXd solution = normal.ldlt().solve(moments);
    const auto curve = [&](Index field) {
      return Polynomial(solution.col(field).data(), terms_ - 1);
    };

    const Polynomial sought = landmark_.sign * curve(landmark_.field);
    double u = 0;
    if (landmark_.type == minimum) u = lowest_point(sought);
    if (landmark_.type == root) u = rising_root(sought, -3);
    if (landmark_.type == equal_areas) {
      const Polynomial area = (sought * curve(kernels::column::knob).prime()).integrate();
      u = rising_root(area - area(window_.position(0)), -0.5);
    }
    VectorXd values(data_.rows() + 2);
    for (Index field = 0; field < data_.rows(); ++field) values(field) = curve(field)(u);
    values.tail(2) << u, (sought(-1) + sought(1)) / 2 - sought(0);
    return values;
  }

  /// The jackknife: that result again with each sample left out, as the columns of a matrix.
  [[nodiscard]] MatrixXd jackknife() const {
    MatrixXd values(data_.rows() + 2, data_.cols());
    for (Index i = 0; i < data_.cols(); ++i) values.col(i) = evaluate(i);
    return values;
  }

 private:
  Window window_;
  Landmark landmark_;
  Index terms_;  ///< of the polynomial
  double variate_scale_;
  MatrixXd design_;
  MatrixXd data_;
  MatrixXd normal_;
  MatrixXd moments_;
};

VectorXd jackknife_variance(const MatrixXd& values) {
  const auto count = static_cast<double>(values.cols());
  return (values.colwise() - values.rowwise().mean()).rowwise().squaredNorm() * (count - 1) / count;
}

int degree_for(Landmark::Type type) {
  if (type == equal_areas) return 4;
  return type == minimum ? 3 : 2;
}

}  // namespace

Fit fit_branch(std::span<const Sample> samples, const Window& window, const Landmark& landmark) {
  // In the middle of a window only even powers matter, so the check adds the next even one.
  const int degree = degree_for(landmark.type);
  const Regression low(samples, window, landmark, degree);
  const Regression high(samples, window, landmark, degree + 2 - degree % 2);
  const VectorXd values = low.evaluate(std::nullopt);
  const MatrixXd replicates = low.jackknife();
  const VectorXd variance = jackknife_variance(replicates);
  // The part of the difference between the two fits that noise does not explain.
  const VectorXd truncation = ((high.evaluate(std::nullopt) - values).cwiseAbs2() -
                               2 * jackknife_variance(high.jackknife() - replicates))
                                  .cwiseMax(0);

  Fit fit;
  const Index means = values.size() - 2;
  for (Index f = 0; f < means; ++f) {
    fit.means.push_back({values(f), std::sqrt(variance(f) + truncation(f))});
    fit.truncation.push_back(std::sqrt(truncation(f)));
  }
  fit.position = {values(means), std::sqrt(variance(means))};
  fit.rise = {values(means + 1), std::sqrt(variance(means + 1))};
  // The lowest point of a noisy parabola lies too low, by the curvature times the variance of u.
  if (landmark.type == minimum) {
    fit.means[landmark.field].value += landmark.sign * fit.rise.value * variance(means);
  }
  return fit;
}

}  // namespace cavity
