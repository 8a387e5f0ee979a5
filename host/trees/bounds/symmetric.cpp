#include "host/trees/bounds/symmetric.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <functional>

#include "host/numerics/bisect.hpp"
#include "host/numerics/markov/broadcast.hpp"
#include "host/numerics/offspring.hpp"
#include "host/trees/bounds/counts.hpp"

namespace cavity {
namespace {

/// (1 + x) log(1 + x) − x. Its mean is E log z under the planted law, and has no cancellation.
double divergence(double x) {
  if (std::abs(x) < 1e-4) return x * x * (0.5 - x / 6 + x * x / 12);
  return x <= -1 ? 1 : (1 + x) * std::log1p(x) - x;
}

/// The least value over a grid, refined between the neighbors of the best point.
double least_value(const std::vector<double>& grid, const std::function<double(double)>& function) {
  std::vector<double> values(grid.size());
  std::ranges::transform(grid, values.begin(), function);
  const std::size_t best = std::ranges::min_element(values) - values.begin();
  const double left = grid[best - std::min<std::size_t>(best, 1)];
  const double right = grid[std::min(best + 1, grid.size() - 1)];
  std::uintmax_t steps = 50;
  return std::min(values[best],
                  boost::math::tools::brent_find_minima(function, left, right, 26, steps).second);
}

/// A bound holds only past its critical share, so rounding must not let 1 count.
std::optional<double> within_range(double share) {
  return share < 1 - 1e-12 ? std::optional(share) : std::nullopt;
}

/// Goes through every multiset of neighbors' states once, with the states in increasing order.
class Multisets {
 public:
  Multisets(Matrix messages, std::vector<double> degrees)
      : messages_(std::move(messages)), degrees_(std::move(degrees)), q_(messages_.size()) {
    double count = 1;
    for (std::size_t d = 1; d < degrees_.size(); ++d)
      count *= 1 + static_cast<double>(q_) / static_cast<double>(d);
    if (count * static_cast<double>(q_ + 20) > 1e8) throw TooMuchWork();
    products_.assign(degrees_.size(), std::vector(q_, 1.0));
  }

  /// Σ P(degree) P(states) divergence(z − 1) over all that begin with the `size` states so far, the
  /// last `run` of which are `state`.
  double sum(std::size_t size, std::size_t state, int run, double chance) {
    const auto q = static_cast<double>(q_);
    double total = degrees_[size] > 0
                       ? degrees_[size] * chance * divergence(sum_of(products_[size]) / q - 1)
                       : 0;
    for (std::size_t next = state; size + 1 < degrees_.size() && next < q_; ++next) {
      std::ranges::transform(products_[size], messages_[next], products_[size + 1].begin(),
                             std::multiplies());
      const int longer = next == state ? run + 1 : 1;
      total += sum(size + 1, next, longer, chance * static_cast<double>(size + 1) / (q * longer));
    }
    return total;
  }

 private:
  Matrix messages_;
  std::vector<double> degrees_;
  std::size_t q_;
  Matrix products_;
};

}  // namespace

std::optional<SymmetricChannel> SymmetricChannel::of(const Matrix& matrix) {
  SymmetricChannel channel;
  channel.matrix_ = matrix;
  channel.q_ = static_cast<int>(matrix.size());
  bool potts = true;
  for (int x = 0; x < channel.q_; ++x) {
    for (int y = 0; y < channel.q_; ++y) {
      channel.matrix_[x][y] = (matrix[x][y] + matrix[y][x]) / 2;
      if (std::abs(matrix[x][y] - matrix[y][x]) > 1e-6) return std::nullopt;
      potts = potts && std::abs(matrix[x][y] - matrix[0][x == y ? 0 : 1]) < 1e-12;
    }
  }
  if (potts) {
    channel.potts_eigenvalue_ = matrix[0][0] - matrix[0][1];
    channel.spectrum_.assign(channel.q_ - 1, *channel.potts_eigenvalue_);
  } else {
    channel.spectrum_ = symmetric_spectrum(channel.matrix_);
    channel.spectrum_.pop_back();
  }
  return channel;
}

double SymmetricChannel::edge(double share) const {
  if (potts_eigenvalue_) {
    const double lambda = share * *potts_eigenvalue_;
    return (divergence((q_ - 1) * lambda) + (q_ - 1) * divergence(-lambda)) / q_;
  }
  double sum = 0;
  for (const auto& row : matrix_) {
    for (const double entry : row) sum += divergence(share * (q_ * entry - 1));
  }
  return sum / (q_ * q_);
}

double SymmetricChannel::vertex(double share, const kernels::Inputs& offspring) const {
  if (potts_eigenvalue_) {
    // z = (1 − λ)^degree Σ_x w^(n_x) / q. At the very end of the range, log w would be infinite.
    const double lambda = std::min(share, 1 - 1e-13) * *potts_eigenvalue_;
    const double log_w = std::log1p((q_ - 1) * lambda) - std::log1p(-lambda);
    const Neighbors neighbors{offspring.poisson, offspring.mean, degree_shares(offspring)};
    return offspring.graph_degree * std::log1p(-lambda) - std::log(q_) +
           mean_log_sum(q_, lambda, log_w, neighbors);
  }
  Matrix messages = matrix_;
  for (auto& row : messages) {
    for (double& entry : row) entry = 1 + share * (q_ * entry - 1);
  }
  return Multisets(messages, degree_shares(offspring)).sum(0, 0, 0, 1);
}

double SymmetricChannel::trial_complexity(double certainty,
                                          const kernels::Inputs& offspring) const {
  if (certainty == 0) return 0;
  return offspring.graph_degree / 2 * edge(certainty * certainty) - vertex(certainty, offspring);
}

// With the share s and the certainty t, Σ = (c/2) edge(s t²) − vertex(s t). So for each u = s t,
// Σ < 0 once s > u²/v, where (c/2) edge(v) = vertex(u); and t ≤ 1 needs s ≥ u.
std::optional<double> SymmetricChannel::variational(const kernels::Inputs& offspring) const {
  double squares = 0;
  double fourth_powers = 0;
  for (const double eigenvalue : spectrum_) {
    squares += std::pow(eigenvalue, 2);
    fourth_powers += std::pow(eigenvalue, 4);
  }
  if (squares < 1e-20 || offspring.mean <= 1) return std::nullopt;
  // Σ is of fourth order in u, so the limit u → 0 is taken by hand.
  const double faint = std::sqrt(squares / (offspring.mean * fourth_powers));
  std::vector<double> grid;
  constexpr int points = 20;
  for (int i = 1; i <= points; ++i) grid.push_back(std::min(faint, 1.0) * i / points);
  return within_range(
      std::min(faint, least_value(grid, [&](double u) {
                 const double wanted = 2 * vertex(u, offspring) / offspring.graph_degree;
                 const double v = bisect(0, 1, [&](double share) { return edge(share) >= wanted; });
                 return std::max(u * u / v, u);
               })));
}

// Reconstruction is unsolvable if (mean offspring) q λ² ≤ 2 + (q − 2) λ.
std::optional<double> SymmetricChannel::mossel_peres(const kernels::Inputs& offspring) const {
  const double lambda = potts_eigenvalue_.value_or(0);
  const double a = offspring.mean * q_ * lambda * lambda;
  const double b = (q_ - 2) * lambda;
  return a > 0 ? within_range((b + std::sqrt(b * b + 8 * a)) / (2 * a)) : std::nullopt;
}

// If the children's guesses carry the share u of the signal, the parent's is right as often as a
// Potts channel with the eigenvalue g(u). So the guesses hold up once s g(u) ≥ u for some u.
std::optional<double> SymmetricChannel::majority(const kernels::Inputs& offspring) const {
  const double lambda = potts_eigenvalue_.value_or(0);
  if (std::abs(lambda) < 1e-6) return std::nullopt;
  const Neighbors children{offspring.poisson, offspring.mean, offspring_shares(offspring)};
  const auto needed = [&](double u) {
    const double eigenvalue = (q_ * chance_to_win(q_, u * lambda, children) - 1) / (q_ - 1);
    return eigenvalue > 0 ? u / eigenvalue : INFINITY;
  };
  std::vector<double> grid;
  constexpr int points = 48;
  for (int i = 1; i <= points; ++i) grid.push_back(std::pow(1.0 * i / points, 2));
  const double faint = 2 * needed(grid[0] / 20) - needed(grid[0] / 10);
  const double share = std::min(least_value(grid, needed), std::isnan(faint) ? INFINITY : faint);
  // A single child, or two, pass on exactly what they get.
  return share < 1 - 1e-7 ? std::optional(share) : std::nullopt;
}

}  // namespace cavity
