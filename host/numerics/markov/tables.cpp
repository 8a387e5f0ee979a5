#include "host/numerics/markov/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/numerics/markov/broadcast.hpp"
#include "kernels/population/parts/alphabets.hpp"
#include "kernels/population/parts/channel_tables.hpp"

namespace cavity {
namespace {

constexpr std::size_t max_entries = 65536;
/// Kesten–Stigum for a mixture is an eigenproblem of size q²/2.
constexpr std::size_t max_mixture_states = 24;

/// How far a sum of these may be from 1: half a unit in the last decimal place for each term, at
/// two places or more.
double rounding_allowance(std::span<const double> terms) {
  double unit = 0.01;
  const auto has_more_digits = [&](double term) {
    return std::abs(term / unit - std::round(term / unit)) > 1e-6;
  };
  while (unit > 1e-6 && std::ranges::any_of(terms, has_more_digits)) unit /= 10;
  return 1.001 * std::clamp(static_cast<double>(terms.size()) * unit / 2, 1e-3, 0.05);
}

void check_not_transposed(const Matrix& rows, std::span<const std::string> places) {
  if (rows.size() != rows.front().size()) return;
  double column_miss = 0;
  std::size_t worst = 0;
  const auto miss = [&](std::size_t x) { return std::abs(sum_of(rows[x]) - 1); };
  for (std::size_t y = 0; y < rows.size(); ++y) {
    std::vector<double> column;
    for (const auto& row : rows) column.push_back(row[y]);
    if (std::abs(sum_of(column) - 1) > rounding_allowance(column)) return;
    column_miss = std::max(column_miss, std::abs(sum_of(column) - 1));
    if (miss(y) > miss(worst) + 1e-9) worst = y;
  }
  // Columns that fit far better than the rows also give it away, if more than the last digit shows.
  const double least = std::min(rounding_allowance(rows[worst]), std::max(2e-3, 10 * column_miss));
  if (miss(worst) <= least) return;
  throw InputError(fmt::format(
      "{}: the row sums to {:g}, but every column sums to 1. The matrix is transposed: give a row "
      "per parent state",
      places[worst], sum_of(rows[worst])));
}

std::vector<double> checked_priors(const std::vector<double>& priors, std::size_t states) {
  if (priors.size() != states) {
    throw InputError(fmt::format("`priors` has {} values, for {} states", priors.size(), states));
  }
  if (!std::ranges::all_of(priors, [](double prior) { return prior >= 1e-12; })) {
    throw InputError("`priors` must all be positive, and at least 1e-12");
  }
  if (std::abs(sum_of(priors) - 1) > rounding_allowance(priors)) {
    throw InputError(fmt::format("`priors` sum to {:g}; they must sum to 1", sum_of(priors)));
  }
  return normalized(priors);
}

/// Two states such that no descendant of the first is ever in the second.
std::optional<std::pair<std::size_t, std::size_t>> unreachable(Matrix reach) {
  const std::size_t states = reach.size();
  for (std::size_t via = 0; via < states; ++via) {
    for (auto& row : reach) {
      for (std::size_t y = 0; row[via] > 0 && y < states; ++y)
        row[y] = std::max(row[y], reach[via][y]);
    }
  }
  for (std::size_t x = 0; x < states; ++x) {
    for (std::size_t y = 0; y < states; ++y) {
      if (x != y && reach[x][y] == 0) return std::pair(x, y);
    }
  }
  return std::nullopt;
}

std::vector<double> find_law(const Matrix& mean, const std::vector<double>& priors,
                             const std::string& option) {
  const auto gap = unreachable(mean);
  if (!gap) return stationary_law(mean);
  const auto leaks = [&] {
    for (std::size_t y = 0; y < mean.size(); ++y) {
      double next = 0;
      for (std::size_t x = 0; x < mean.size(); ++x) next += priors[x] * mean[x][y];
      if (std::abs(next / priors[y] - 1) > 1e-3) return true;
    }
    return false;
  };
  if (!priors.empty() && !leaks()) return priors;
  throw InputError(fmt::format(
      "{}: the channel is reducible: the state of row {} never leads to that of row {}. Leave out "
      "states that die out, or, if there are several closed classes, give a stationary law with "
      "`priors`",
      option, gap->first + 1, gap->second + 1));
}

void check_mixture(std::vector<Kernel>& kernels, const std::string& option) {
  if (kernels.empty() || std::ssize(kernels) > kernels::max_kernels) {
    throw InputError(fmt::format("{}: there must be from 1 to {} kernels, not {}", option,
                                 kernels::max_kernels, kernels.size()));
  }
  std::size_t entries = 0;
  std::vector<double> weights;
  for (Kernel& kernel : kernels) {
    const std::string name =
        kernels.size() > 1 ? fmt::format("{}, kernel {}", option, weights.size() + 1) : option;
    kernel.rows = checked_kernel(kernel.rows, name, row_places(kernel.rows, name));
    if (kernel.rows.size() != kernels.front().rows.size()) {
      throw InputError(fmt::format("{}: it has {} rows, and the first has {}", name,
                                   kernel.rows.size(), kernels.front().rows.size()));
    }
    if (!std::isfinite(kernel.weight) || kernel.weight < 0) {
      throw InputError(fmt::format("{}: a weight cannot be {}", name, kernel.weight));
    }
    weights.push_back(kernel.weight);
    entries += kernel.rows.size() * kernel.rows.front().size();
  }
  const double total = sum_of(weights);
  if (std::abs(total - 1) > rounding_allowance(weights)) {
    throw InputError(fmt::format("{}: the weights sum to {:g}; they must sum to 1", option, total));
  }
  const std::size_t states = kernels.front().rows.size();
  if (entries > max_entries || (entries > states * states && states > max_mixture_states)) {
    throw InputError(fmt::format(
        "{}: kernels may have {} states and {} entries in all, and these have {} and {}", option,
        max_mixture_states, max_entries, states, entries));
  }
  std::erase_if(kernels, [](const Kernel& kernel) { return kernel.weight == 0; });
  for (Kernel& kernel : kernels) kernel.weight /= total;
}

}  // namespace

std::vector<std::string> row_places(const Matrix& rows, const std::string& name) {
  std::vector<std::string> places;
  for (std::size_t x = 1; x <= rows.size(); ++x)
    places.push_back(fmt::format("{}, row {}", name, x));
  return places;
}

void check_entries(const Matrix& rows, const std::string& name,
                   std::span<const std::string> places) {
  if (rows.size() < 2 || rows.size() > kernels::max_alphabet) {
    throw InputError(fmt::format("{}: there must be a row per state, from 2 to {}, not {}", name,
                                 kernels::max_alphabet, rows.size()));
  }
  // The odd row out is to blame, even if it is the first.
  const auto is_square = [&](const auto& row) { return row.size() == rows.size(); };
  const std::size_t length = std::ranges::any_of(rows, is_square) ? rows.size() : rows[0].size();
  for (std::size_t x = 0; x < rows.size(); ++x) {
    if (rows[x].size() != length) {
      throw InputError(fmt::format(
          "{}: the row has {} entries, where others have {}. Write a 0 for each empty cell",
          places[x], rows[x].size(), length));
    }
    for (const double entry : rows[x]) {
      if (std::isfinite(entry) && entry >= 0) continue;
      throw InputError(fmt::format("{}: the entry {} is {}", places[x], entry,
                                   entry < 0 ? "negative" : "not finite"));
    }
  }
}

Matrix checked_kernel(Matrix rows, const std::string& name, std::span<const std::string> places) {
  check_entries(rows, name, places);
  std::size_t columns = rows.size();
  while (columns < rows.front().size()) columns *= rows.size();
  if (columns != rows.front().size()) {
    throw InputError(fmt::format(
        "{0}: with {1} rows, a row needs {1} entries for one child, {2} for two and so on, not {3}",
        places.front(), rows.size(), rows.size() * rows.size(), rows.front().size()));
  }
  check_not_transposed(rows, places);
  for (std::size_t x = 0; x < rows.size(); ++x) {
    const double sum = sum_of(rows[x]);
    if (std::abs(sum - 1) > rounding_allowance(rows[x])) {
      throw InputError(fmt::format("{}: the row sums to {:g}; it must sum to 1", places[x], sum));
    }
    // A row that is normalized already must keep its bits.
    if (std::abs(sum - 1) > 1e-13) rows[x] = normalized(rows[x]);
  }
  return rows;
}

std::shared_ptr<const Tables> channel_tables(std::vector<Kernel> kernels,
                                             const std::vector<double>& priors,
                                             const std::string& option) {
  check_mixture(kernels, option);
  const std::size_t states = kernels.front().rows.size();
  Broadcast broadcast{std::move(kernels), std::vector<double>(states)};
  if (!priors.empty()) broadcast.root_law = checked_priors(priors, states);
  broadcast.law = find_law(broadcast.mean_matrix(), broadcast.root_law, option);
  if (priors.empty()) broadcast.root_law = broadcast.law;
  return std::make_shared<Tables>(
      Tables{broadcast, transmission(broadcast), broadcast.exchangeable(), std::nullopt, priors});
}

std::shared_ptr<const Tables> block_tables(const Matrix& affinity,
                                           const std::vector<double>& priors) {
  const std::vector<std::string> places = row_places(affinity, "`affinity`");
  check_entries(affinity, "`affinity`", places);
  const std::size_t groups = affinity.size();
  if (affinity.front().size() != groups) throw InputError("`affinity` must be a square matrix");
  const std::vector<double> sizes =
      priors.empty() ? normalized(std::vector(groups, 1.0)) : checked_priors(priors, groups);
  Matrix rows = affinity;
  std::vector<double> degrees;
  double mean = 0;
  for (std::size_t a = 0; a < groups; ++a) {
    for (std::size_t b = 0; b < groups; ++b) {
      if (std::abs(affinity[a][b] - affinity[b][a]) > 1e-6 * affinity[a][b]) {
        throw InputError(fmt::format(
            "{}: column {} has {}, and its mirror image is {}; the matrix must be symmetric",
            places[a], b + 1, affinity[a][b], affinity[b][a]));
      }
      rows[a][b] *= sizes[b];
    }
    degrees.push_back(sum_of(rows[a]));
    mean += sizes[a] * degrees.back();
    rows[a] = normalized(rows[a]);
  }
  if (mean == 0) throw InputError("`affinity` gives a graph with no edges");
  if (std::ranges::max(degrees) - std::ranges::min(degrees) > 2e-3 * mean) {
    throw InputError(fmt::format(
        "`affinity`: the groups have mean degrees {:.5g}. They must be equal; otherwise degrees "
        "alone tell the groups apart, and there is no threshold to find",
        fmt::join(degrees, ", ")));
  }
  Tables tables = *channel_tables({{1, rows}}, sizes, "`affinity`");
  tables.broadcast.root_law = tables.broadcast.law;
  tables.mean_degree = mean;
  tables.priors = priors;
  return std::make_shared<Tables>(tables);
}

}  // namespace cavity
