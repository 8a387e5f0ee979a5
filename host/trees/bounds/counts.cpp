// With a Poisson number of neighbors, the counts of the colors are independent. A fixed number d is
// the coefficient of z^d in that Poisson case, which a sum over roots of unity picks out.
#include "host/trees/bounds/counts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "host/numerics/markov/broadcast.hpp"
#include "host/numerics/offspring.hpp"

namespace cavity {
namespace {

using Complex = std::complex<double>;
using Terms = std::span<const Complex>;
/// From P(n) zⁿ for color 0 and for one other color, to E[f z^(all counts)].
using Functional = std::function<Complex(Terms own, Terms other)>;
/// Makes it for the counts from `first` to `last`.
using Factory = std::function<Functional(int first, int last)>;

/// Roots of unity times counts, over all the degrees: one degree of 3,000 at q = 2.
constexpr double work_limit = 3e5;

Complex power(Complex base, int exponent) {
  Complex result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return result;
}

Complex sum(Terms terms) { return std::accumulate(terms.begin(), terms.end(), Complex()); }

/// Totals this far from d are too rare to be mistaken for it.
int roots_for(double degree) { return 2 * static_cast<int>(4.5 * std::sqrt(degree) + 12) + 1; }

double mean_at(int q, double lambda, double degree, int roots, const Factory& factory) {
  const double own_mean = std::max(0.0, degree * (1 + (q - 1) * lambda) / q);
  const double other_mean = degree * (1 - lambda) / q;
  const int first = kernels::poisson_floor(std::min(own_mean, other_mean));
  int last = kernels::poisson_ceiling(std::max(own_mean, other_mean));
  if (roots > 1) last = std::min(last, static_cast<int>(degree));
  const std::vector<double> own = normalized(poisson_terms(own_mean, first, last));
  const std::vector<double> other = normalized(poisson_terms(other_mean, first, last));
  const Functional functional = factory(first, last);

  double value = 0;
  double chance = 0;
  std::vector<Complex> own_terms(own.size());
  std::vector<Complex> other_terms(own.size());
  for (int root = 0; 2 * root < roots; ++root) {
    const auto turned = [&](int times) {
      return std::polar(1.0, 2 * std::numbers::pi * (times * root % roots) / roots);
    };
    for (int n = first; n <= last; ++n) {
      const Complex z = turned(n);
      own_terms[n - first] = own[n - first] * z;
      other_terms[n - first] = other[n - first] * z;
    }
    // The other half of the roots are the conjugates of these.
    const Complex weight = turned(-static_cast<int>(degree)) * (root == 0 ? 1.0 : 2.0);
    value += (weight * functional(own_terms, other_terms)).real();
    chance += (weight * sum(own_terms) * power(sum(other_terms), q - 1)).real();
  }
  return value / chance;
}

double mean_over(int q, double lambda, const Neighbors& neighbors, const Factory& factory) {
  if (neighbors.poisson) return mean_at(q, lambda, neighbors.mean, 1, factory);
  std::vector<double> degrees;
  double work = 0;
  for (std::size_t d = 0; d < neighbors.shares.size(); ++d) {
    if (neighbors.shares[d] == 0) continue;
    const double degree = degrees.emplace_back(d);
    work += roots_for(degree) / 2.0 * std::min(degree, 18 * std::sqrt(degree / q) + 20);
  }
  if (work > work_limit) throw TooMuchWork();
  double mean = 0;
  for (const double degree : degrees) {
    mean += neighbors.shares[static_cast<std::size_t>(degree)] *
            mean_at(q, lambda, degree, roots_for(degree), factory);
  }
  return mean;
}

}  // namespace

// log S = ∫ (exp(−t) − exp(−tS)) dt/t, and exp(−tS) is a product over the colors. In log t the
// trapezoid rule has an error of about exp(−π²/step).
double mean_log_sum(int q, double lambda, double log_w, const Neighbors& neighbors) {
  static constexpr double step = 0.3;
  return mean_over(q, lambda, neighbors, [&](int first, int last) -> Functional {
    // S is taken relative to its largest possible term, so that it is at most q.
    const double top = std::max(first * log_w, last * log_w);
    const double low = -36 - std::log(q);
    const auto nodes = static_cast<int>(((last - first) * std::abs(log_w) + 4 - low) / step) + 1;
    std::vector<double> factors;
    double plain = top;
    for (int node = 0; node < nodes; ++node) {
      const double log_t = low + node * step;
      plain += step * std::exp(-std::exp(log_t));
      for (int n = first; n <= last; ++n)
        factors.push_back(std::exp(-std::exp(log_t + n * log_w - top)));
    }
    return [q, plain, factors = std::move(factors)](Terms own, Terms other) {
      Complex integral = 0;
      for (auto row = factors.begin(); row != factors.end(); row += std::ssize(own)) {
        integral += std::inner_product(own.begin(), own.end(), row, Complex()) *
                    power(std::inner_product(other.begin(), other.end(), row, Complex()), q - 1);
      }
      return plain * sum(own) * power(sum(other), q - 1) - step * integral;
    };
  });
}

// If each rival loses with chance A and ties with chance B, color 0 wins with the chance
// ∫₀¹ (A + sB)^(q − 1) ds = (1/q) Σ_j (A + B)^j A^(q − 1 − j).
double chance_to_win(int q, double lambda, const Neighbors& neighbors) {
  Functional wins = [=](Terms own, Terms other) {
    Complex total = 0;
    Complex loses = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::size_t n = lambda < 0 ? own.size() - 1 - i : i;
      Complex series = 1;
      Complex all_lose = 1;
      for (int j = 1; j < q; ++j) series = series * (loses + other[n]) + (all_lose *= loses);
      total += own[n] * series;
      loses += other[n];
    }
    return total / static_cast<double>(q);
  };
  return mean_over(q, lambda, neighbors, [&](int, int) { return wins; });
}

}  // namespace cavity
