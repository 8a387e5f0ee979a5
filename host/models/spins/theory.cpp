#include <fmt/format.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "cavity/errors.hpp"
#include "cavity/theory.hpp"
#include "host/models/description.hpp"
#include "host/numerics/bisect.hpp"

namespace cavity {
namespace {

constexpr double most_spins = 1e7;
constexpr double deepest_tree = 1e6;

struct Given {
  double beta;
  double field;
  int degree;
};

Given read(const Point& point, std::initializer_list<std::string_view> more) {
  const auto& [model, ensemble] = point;
  if (model.name != "ising" || !ensemble.degrees.empty() || !ensemble.offspring.empty())
    throw InputError("this closed form is for ising, and takes no degree law");
  check_point(point, Calculation::any);
  for (const Values* values : {&model.values, &ensemble.values}) {
    for (const auto& [name, value] : *values) {
      if (name != "beta" && name != "temperature" && std::ranges::count(more, name) == 0)
        throw InputError(fmt::format("`{}` does not apply to this closed form", name));
    }
  }
  const double beta = point.get("beta").value_or(1 / point.get("temperature").value_or(0));
  if (point.get("beta").has_value() == point.get("temperature").has_value() || beta > 1e9)
    throw InputError("give either `beta`, or a `temperature` of at least 1e-9");
  if (std::ranges::count(more, "degree") > 0 &&
      point.get("degree").has_value() == point.get("children").has_value())
    throw InputError("give either `degree` or `children`");
  return {beta, point.get("field").value_or(0),
          static_cast<int>(point.get("degree").value_or(point.get("children").value_or(0) + 1))};
}

/// −x log x.
double surprise(double x) { return x > 0 ? -x * std::log(x) : 0; }

double log_two_cosh(double x) { return std::abs(x) + std::log1p(std::exp(-2 * std::abs(x))); }

CurieWeiss curie_weiss_limit(double beta, double field) {
  // The root on the field's side is the only one there.
  const double size = std::abs(field);
  const double m = size == 0 && beta <= 1
                       ? 0
                       : bisect(0, 1, [&](double x) { return std::tanh(beta * x + size) <= x; });
  const double minority = 1 / (1 + std::exp(2 * (beta * m + size)));
  const double entropy = surprise(minority) + surprise(1 - minority);
  return {.beta = beta,
          .field = field,
          .free_entropy = size * m + beta * m * m / 2 + entropy,
          .magnetization = field < 0 ? -m : m,
          .abs_magnetization = m,
          .energy = 0 - m * m / 2,
          .entropy = entropy};
}

/// What a vertex with the cavity field h does to its parent.
struct Sent {
  double field;     ///< atanh(tanh β tanh h)
  double log_z;     ///< the factor that does not depend on the parent's spin
  double slope;     ///< of `field` in h
  double response;  ///< of `log_z` in h
};

Sent send(double beta, double h) {
  const double with = log_two_cosh(h + beta);
  const double against = log_two_cosh(h - beta);
  // As a difference of those two, a weak field would be lost in their rounding.
  const double product = std::tanh(beta) * std::tanh(h);
  return {std::abs(product) < 0.5 ? std::atanh(product) : (with - against) / 2,
          (with + against) / 2, (std::tanh(h + beta) - std::tanh(h - beta)) / 2,
          (std::tanh(h + beta) + std::tanh(h - beta)) / 2};
}

}  // namespace

CurieWeiss curie_weiss(const Model& model, const Ensemble& size) {
  const Point point{model, size};
  const auto [beta, field, degree] = read(point, {"field", "n"});
  const double n = point.get("n").value_or(0);
  if (n == 0) return curie_weiss_limit(beta, field);
  if (n > most_spins) throw InputError("`n` may be at most 1e7 here; leave it out for the limit");

  CurieWeiss result{beta, field, static_cast<std::int64_t>(n)};
  std::vector<double> log_counts(static_cast<std::size_t>(n) + 1);
  const auto total_at = [n](std::size_t plus) { return 2 * static_cast<double>(plus) - n; };
  const auto energy_at = [n](double total) { return (n - total * total) / (2 * n); };
  for (std::size_t j = 0; j < log_counts.size(); ++j) {
    const double total = total_at(j);
    using boost::math::lgamma;
    log_counts[j] = lgamma(n + 1) - (lgamma((n + total) / 2 + 1) + lgamma((n - total) / 2 + 1));
    result.law.push_back(log_counts[j] - beta * energy_at(total) + field * total);
  }
  const double top = std::ranges::max(result.law);
  double sum = 0;
  for (double& weight : result.law) sum += weight = std::exp(weight - top);
  for (std::size_t j = 0; j < log_counts.size(); ++j) {
    const double p = result.law[j] /= sum;
    // P(total) − P(−total), so that a small field is not lost between the two peaks.
    const double aligned = total_at(j) * (field < 0 ? -1 : 1);
    if (aligned > 0)
      result.magnetization -= p * std::expm1(-2 * std::abs(field) * aligned) * total_at(j) / n;
    result.abs_magnetization += p * std::abs(total_at(j)) / n;
    result.energy += p * energy_at(total_at(j)) / n;
    result.entropy += (surprise(p) + p * log_counts[j]) / n;
  }
  result.log_z = top + std::log(sum);
  result.free_entropy = *result.log_z / n;
  return result;
}

// The spins are summed out from the leaves inwards, (3.17), along with the derivative in the field.
// Counts are in units of the number of leaves, which may be beyond a double.
RegularTree regular_tree(const Model& model, const Ensemble& tree) {
  const Point point{model, tree};
  const auto [beta, field, degree] = read(point, {"field", "degree", "children", "tree-depth"});
  const std::optional<double> depth = point.get("tree-depth");
  if (depth > deepest_tree) throw InputError("`tree-depth` may be at most 1e6 here");
  if (!depth && degree < 3) throw InputError("the canopy tree needs a `degree` of at least 3");
  // In the limit, a level further in than this holds less than 1e-300 of the vertices.
  const auto levels = static_cast<int>(depth.value_or(1000));
  double h = field;
  double susceptibility = 1;  // dh/dB, times the level's count
  double count = 1;
  double vertices = 0;
  double log_z = 0;
  double total = 0;
  for (int level = 1; level <= levels; ++level) {
    const Sent sent = send(beta, h);
    vertices += count;
    log_z += count * sent.log_z;
    total += susceptibility * sent.response;
    const int children = level == levels ? degree : degree - 1;
    h = field + children * sent.field;
    count /= children;
    susceptibility = count + susceptibility * sent.slope;
  }
  vertices += count;
  RegularTree result{.degree = degree,
                     .beta = beta,
                     .field = field,
                     .free_entropy = (log_z + count * log_two_cosh(h)) / vertices,
                     .magnetization = (total + susceptibility * std::tanh(h)) / vertices};
  if (!depth) return result;
  result.depth = levels;
  result.root_magnetization = std::tanh(h);
  const double all = count > 0 ? std::round(vertices / count) : INFINITY;
  if (std::isfinite(all * result.free_entropy)) {
    result.vertices = all;
    result.log_z = all * result.free_entropy;
  }
  return result;
}

// δ maximizes the entropy of the edges less 4βδ, so δ² e^{4β} = (u − δ)(1 − u − δ).
Annealed annealed(const Model& model, const Ensemble& regular, double u) {
  const auto [beta, field, degree] = read({model, regular}, {"degree", "children"});
  if (std::isnan(u) || u < 0 || u > 1)
    throw InputError(fmt::format("`u` must be from 0 to 1, not {}", u));
  const double weight = std::exp(-2 * beta);
  const double mixed = u * (1 - u);
  const double root = std::sqrt(weight * weight + 4 * mixed * (1 - weight * weight));
  const double delta = mixed > 0 ? 2 * mixed * weight / (weight + root) : 0;
  const double edge =
      surprise(u - delta) + 2 * surprise(delta) + surprise(1 - u - delta) + beta * (1 - 4 * delta);
  return {degree, beta, u, (1 - degree) * (surprise(u) + surprise(1 - u)) + degree / 2.0 * edge,
          delta};
}

}  // namespace cavity
