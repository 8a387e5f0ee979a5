// The peeling of random hypergraphs, from Sections 6.3 to 6.6 of Dembo and Montanari. With γ = l α,
// u = (1 − θ)^(1/l) and λ = γ u^(l − 1), the variables of degree 2 or more have Poisson(λ) degrees.
#include "cavity/xorsat.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/special_functions/airy.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <numbers>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"
#include "host/numerics/bisect.hpp"

namespace cavity {
namespace {

/// P(Poisson(λ) ≥ 2).
double at_least_two(double lambda) { return boost::math::gamma_p(2, lambda); }

/// Peeling stops where u = 1 − e^(−λ). This is the α at which it does so with this λ.
double alpha_at(int l, double lambda) { return lambda / l / std::pow(-std::expm1(-lambda), l - 1); }

double critical_lambda(int l) {
  return bisect(0.1, 50, [l](double lambda) { return std::expm1(lambda) >= (l - 1) * lambda; });
}

XorsatCore core_at(int l, double lambda) {
  const double alpha = alpha_at(l, lambda);
  const double equations = std::pow(-std::expm1(-lambda), l);
  return {alpha, equations, at_least_two(lambda), at_least_two(lambda) - alpha * equations};
}

/// Q₁₁, Q₁₂ and Q₂₂.
using Covariance = std::array<double, 3>;

class Trajectory {
 public:
  Trajectory(int arity, double alpha) : l_(arity), alpha_(alpha), gamma_(arity * alpha) {}

  /// The solution of (6.26), without the covariance.
  [[nodiscard]] PeelingState mean(double theta) const {
    const double lambda = this->lambda(theta);
    const double y1 = lambda / alpha_ * (std::pow(1 - theta, 1.0 / l_) + std::expm1(-lambda));
    return {l_, alpha_, theta, std::max(0.0, y1), at_least_two(lambda) / alpha_};
  }

  [[nodiscard]] PeelingState state(double theta) const {
    // The covariance of the indicators of degree 1 and of more, given the sum of the degrees.
    const double one = gamma_ * std::exp(-gamma_);
    const double more = at_least_two(gamma_);
    const std::array with_degree{one * (1 - gamma_), one * gamma_};
    Covariance q{(one * (1 - one) - with_degree[0] * with_degree[0] / gamma_) / alpha_,
                 (-one * more - with_degree[0] * with_degree[1] / gamma_) / alpha_,
                 (more * (1 - more) - with_degree[1] * with_degree[1] / gamma_) / alpha_};
    namespace ode = boost::numeric::odeint;
    ode::integrate_adaptive(
        ode::make_controlled<ode::runge_kutta_dopri5<Covariance>>(1e-13, 1e-13),
        [this](const Covariance& at, Covariance& change, double time) { change = slope(at, time); },
        q, 0.0, theta, 1e-3);
    PeelingState state = mean(theta);
    std::tie(state.q11, state.q12, state.q22) = std::tuple_cat(q);
    return state;
  }

 private:
  [[nodiscard]] double lambda(double theta) const {
    return gamma_ * std::pow(1 - theta, 1 - 1.0 / l_);
  }

  /// (6.27). By (6.17) and (6.18), p₁ = y₂ g/S and y₂ (λ + g) = S − y₁, with S sockets left.
  [[nodiscard]] Covariance slope(const Covariance& q, double theta) const {
    const double sockets = l_ * (1 - theta);
    const double lambda = this->lambda(theta);
    const PeelingState y = mean(theta);
    const double g = lambda * lambda * std::exp(-lambda) / at_least_two(lambda);
    const double dg = g * ((2 - g) / lambda - 1);
    const double p0 = y.y1 / sockets;
    const double p1 = y.y2 * g / sockets;
    const double others = l_ - 1;
    const double a21 = others * dg / (1 + dg) / sockets;
    const double a22 = -others * (g - (lambda + g) * dg / (1 + dg)) / sockets;
    const double a11 = -a21 - others / sockets;
    const double a12 = -a22;
    return {others * (p0 + p1 - (p0 - p1) * (p0 - p1)) + 2 * (a11 * q[0] + a12 * q[1]),
            -others * p1 * (p0 + 1 - p1) + a21 * q[0] + (a11 + a22) * q[1] + a12 * q[2],
            others * p1 * (1 - p1) + 2 * (a21 * q[1] + a22 * q[2])};
  }

  int l_;
  double alpha_;
  double gamma_;
};

/// −E min (t²/2 + W(t)), by the integral of Janson, Louchard and Martin-Löf (2010).
double parabolic_minimum() {
  const auto integrand = [](double t) {
    const double ai = boost::math::airy_ai(t);
    const double bi = boost::math::airy_bi(t);
    return ai * (ai + std::numbers::sqrt3 * bi) / (ai * ai + bi * bi);
  };
  return std::cbrt(4) *
         boost::math::quadrature::gauss_kronrod<double, 61>::integrate(integrand, 0, 12, 3, 1e-13);
}

void check(int arity, double alpha = 1) {
  if (arity < 3) throw InputError("this theory needs an `arity` of at least 3");
  check_point({Xorsat{arity}}, Calculation::any);
  check_values({{"alpha", alpha}});
}

}  // namespace

XorsatConstants xorsat_constants(int arity) {
  check(arity);
  const double l = arity;
  const double lambda = critical_lambda(arity);
  const XorsatCore first = core_at(arity, lambda);
  const double empty =
      bisect(lambda, 2 * l, [&](double x) { return core_at(arity, x).log2_clusters <= 0; });
  const double theta = 1 - first.equations;
  const double spread = std::sqrt(Trajectory(arity, first.alpha).state(theta).q11);
  // y₁ = l u^(l − 1) h(u), and here h = h′ = 0. A peeled equation makes one leaf on average.
  const double u = -std::expm1(-lambda);
  const double curvature = ((l - 1) * lambda - (l - 2)) / (l * first.equations);
  const double noise = (l - 2) / (l - 1);
  static const double kappa = parabolic_minimum();
  return {.arity = arity,
          .alpha_d = first.alpha,
          .alpha_s = alpha_at(arity, empty),
          .rho_d = 1 / first.alpha,
          .theta_d = theta,
          .a = lambda * lambda * (1 - u) / spread,
          .b = std::cbrt(noise * noise / curvature) / spread,
          .kappa = kappa};
}

XorsatCore xorsat_core(int arity, double alpha) {
  check(arity, alpha);
  const double least = critical_lambda(arity);
  if (alpha < alpha_at(arity, least)) return {alpha};
  XorsatCore core = core_at(
      arity, alpha == alpha_at(arity, least) ? least : bisect(least, arity * alpha, [&](double x) {
        return alpha_at(arity, x) >= alpha;
      }));
  core.alpha = alpha;
  return core;
}

std::vector<PeelingState> peeling_trajectory(int arity, std::optional<double> alpha,
                                             std::vector<double> times) {
  const double density = alpha.value_or(xorsat_constants(arity).alpha_d);
  if (!(density >= 0.01)) throw InputError("`alpha` must be at least 0.01 here");
  // The equations are singular at θ = 1.
  const double stop = std::min(0.9999, 1 - xorsat_core(arity, density).equations);
  for (int i = times.empty() ? 0 : 21; i <= 20; ++i) times.push_back(stop * (i / 20.0));
  std::vector<PeelingState> states;
  for (const double theta : times) {
    if (std::isnan(theta) || theta < 0 || theta > stop + 1e-9) {
      throw InputError(fmt::format("`theta` must be from 0 to {:.9f}, where peeling stops, not {}",
                                   stop, theta));
    }
    states.push_back(Trajectory(arity, density).state(theta));
  }
  return states;
}

}  // namespace cavity
