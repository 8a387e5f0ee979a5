#include "host/trees/branch/fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/polynomial.hpp>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <numbers>
#include <optional>

namespace cavity {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Polynomial = boost::math::tools::polynomial<double>;
using enum Landmark::Type;

constexpr int grid_steps = 60;
/// On an irregular tree the bias is a constant times 1/M only from about this size on.
constexpr double linear_from = 1024;

/// The lowest minimum inside the window, or else its lower end.
double lowest_point(const Polynomial& p) {
  constexpr double step = 2.0 / grid_steps;
  std::optional<double> inside;
  for (int i = 1; i < grid_steps; ++i) {
    const double u = -1 + i * step;
    if (p(u) < p(u - step) && p(u) <= p(u + step) && (!inside || p(u) < p(*inside))) inside = u;
  }
  const double best = inside.value_or(p(-1) < p(1) ? -1 : 1);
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
  const bool trusted = error > resolution / 2 && !is_nonzero({mean, error}, count - 1);
  return trusted ? 1 / (error * std::sqrt(count)) : 0;
}

/// Weighted least squares of every column at once.
class Regression {
 public:
  Regression(std::span<const Sample> samples, const Window& window, const Landmark& landmark,
             int degree)
      : window_(window), landmark_(landmark), terms_(degree + 1) {
    const double scale = variate_scale(samples);
    // Where few members carry the order, the bias grows as that falls.
    const bool faint = landmark.type == intercept;
    MatrixXd design(terms_ + 1 + (scale > 0 ? 1 : 0) + (faint ? 1 : 0), std::ssize(samples));
    MatrixXd data(std::ssize(samples.front().means), std::ssize(samples));
    VectorXd counted(std::ssize(samples));
    for (Index i = 0; i < std::ssize(samples); ++i) {
      const Sample& sample = samples[i];
      const double weight = std::sqrt(sample.updates / samples.front().updates);
      design.col(i).head(terms_) = weight * powers(window.position(sample.abscissa));
      design(terms_, i) = weight * unit_members / sample.members;
      if (faint) design(design.rows() - 1, i) = design(terms_, i) * window.center / sample.abscissa;
      if (scale > 0) design(terms_ + 1, i) = weight * sample.variate * scale;
      data.col(i) = weight * Eigen::Map<const VectorXd>(sample.means.data(), data.rows());
      counted(i) = sample.companion ? 0 : 1;
    }
    const MatrixXd normal = design.lazyProduct(design.transpose());
    const MatrixXd inverse = normal.ldlt().solve(MatrixXd::Identity(normal.rows(), normal.rows()));
    const MatrixXd weights = inverse.lazyProduct(design);
    solution_ = weights.lazyProduct(data.transpose());
    spread_ = inverse.topLeftCorner(terms_, terms_);
    // The large runs decide the result, and companions may have another noise per update.
    const MatrixXd residuals =
        (data - solution_.transpose().lazyProduct(design)) * counted.asDiagonal();
    freedom_ = counted.sum() - weights.cwiseProduct(design).colwise().sum().dot(counted);
    // With these degrees of freedom less 2, Student's t has a variance of 1.
    noise_ = residuals.lazyProduct(residuals.transpose()) / (freedom_ - 2);
  }

  [[nodiscard]] Fit fit() const {
    const double u = position(solution_);
    MatrixXd shift = MatrixXd::Zero(terms_, solution_.cols());
    for (const Index field : {Index{landmark_.field}, Index{kernels::column::knob}}) {
      for (Index term = 0; term < terms_; ++term) {
        // Too large a step for rounding to show, and too small for curvature to.
        const double step = 0.1 * std::sqrt(spread_(term, term) * noise_(field, field));
        MatrixXd moved = solution_;
        moved(term, field) += step;
        shift(term, field) = step > 0 ? (position(moved) - u) / step : 0;
      }
    }
    const double near = landmark_.type == root ? std::clamp(u, -1.0, 1.0) : 0;
    Fit fit{.position = {u, error(shift)},
            .rise = combination((powers(u + 1) + powers(u - 1)) / 2 - powers(u)),
            .tilt = combination((powers(near + 1) - powers(near - 1)) / 2),
            .freedom = freedom_};
    for (Index field = 0; field < solution_.cols(); ++field) {
      const Polynomial column = curve(solution_, field);
      MatrixXd gradient = column.prime()(u) * shift;
      gradient.col(field) += powers(u);
      fit.means.push_back({column(u), error(gradient)});
      // A root moves with the bias of its column.
      const double moved = shift.row(0).dot(solution_.row(terms_));
      fit.bias.push_back(unit_members * (solution_(terms_, field) + column.prime()(u) * moved));
    }
    return fit;
  }

 private:
  /// It keeps the terms of one size.
  static constexpr double unit_members = 1024;

  [[nodiscard]] VectorXd powers(double u) const {
    return VectorXd::NullaryExpr(terms_, [u](Index power) { return std::pow(u, power); });
  }

  [[nodiscard]] Polynomial curve(const MatrixXd& solution, Index field) const {
    return {solution.col(field).data(), static_cast<unsigned>(terms_ - 1)};
  }

  [[nodiscard]] double position(const MatrixXd& solution) const {
    const Polynomial sought = landmark_.sign * curve(solution, landmark_.field);
    if (landmark_.type == intercept) return window_.position(0);
    if (landmark_.type == minimum) return lowest_point(sought);
    if (landmark_.type == root) return rising_root(sought, -3);
    const Polynomial area = (sought * curve(solution, kernels::column::knob).prime()).integrate();
    return rising_root(area - area(window_.position(0)), -0.5);
  }

  /// Of a function with these derivatives by the terms of each column.
  [[nodiscard]] double error(const MatrixXd& gradient) const {
    const MatrixXd left = spread_.lazyProduct(gradient);
    return std::sqrt(std::abs(left.cwiseProduct(gradient.lazyProduct(noise_)).sum()));
  }

  /// Of the terms of sign × column.
  [[nodiscard]] Estimate combination(const VectorXd& factors) const {
    const Index field = landmark_.field;
    return {landmark_.sign * factors.dot(solution_.col(field).head(terms_)),
            std::sqrt(factors.dot(spread_.lazyProduct(factors)) * noise_(field, field))};
  }

  Window window_;
  Landmark landmark_;
  Index terms_;        ///< of the polynomial
  MatrixXd solution_;  ///< [term][column]
  /// The covariance of the solution is the product of one between terms and one between columns.
  MatrixXd spread_;
  MatrixXd noise_;
  double freedom_;
};

}  // namespace

Fit fit_branch(std::span<const Sample> samples, const Window& window, const Landmark& landmark) {
  int degree = landmark.type == minimum ? 3 : 2;
  if (landmark.type == equal_areas) degree = 4;
  Fit fit = Regression(samples, window, landmark, degree).fit();
  // In the middle of a window only even powers matter, so the check adds the next even one.
  const int higher = landmark.type == intercept ? degree + 1 : degree + 2 - degree % 2;
  const Fit check = Regression(samples, window, landmark, higher).fit();
  double updates = 0;
  double generations = 0;
  // The second term of the bias falls with the companions' size, and with their roughness.
  double doubt = 0;
  double weights = 0;
  for (const Sample& sample : samples) {
    const double weight = sample.updates / sample.members / sample.members;
    doubt += weight * std::max(linear_from / sample.members, sample.roughness / roughest);
    weights += weight;
    updates += sample.companion ? 0 : sample.updates;
    generations += sample.companion ? 0 : sample.updates / sample.members;
  }
  doubt = bias_doubt * std::min(1.0, doubt / weights);
  for (std::size_t f = 0; f < fit.means.size(); ++f) {
    Estimate& mean = fit.means[f];
    // Of the difference between the two fits, the part that twice its variance does not explain.
    const double noise = std::abs(std::pow(check.means[f].error, 2) - mean.error * mean.error);
    fit.truncation.push_back(
        std::sqrt(std::max(0.0, std::pow(check.means[f].value - mean.value, 2) - 2 * noise)));
    mean.error =
        std::hypot(mean.error, fit.truncation.back(), doubt * fit.bias[f] * generations / updates);
  }
  // The lowest point of a noisy parabola lies too low, by the curvature times the variance of u.
  if (landmark.type == minimum) {
    Estimate& lowest = fit.means[landmark.field];
    const double shortfall = fit.rise.value * std::pow(std::min(fit.position.error, 0.5), 2);
    lowest = {lowest.value + landmark.sign * shortfall,
              std::hypot(lowest.error, std::numbers::sqrt2 * shortfall)};
  }
  return fit;
}

}  // namespace cavity
