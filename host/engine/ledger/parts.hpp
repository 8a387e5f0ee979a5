// Points whose work is a fixed list of independent parts, such as instances or ranges of samples.
#pragma once

#include <algorithm>

#include "host/engine/ledger/ledger.hpp"

namespace cavity {

struct PartOfRow {
  std::size_t row;
  int index;

  auto operator<=>(const PartOfRow&) const = default;
};

template <class Part>
using DeliverPart = std::function<void(PartOfRow, Part, bool finished)>;

/// `counts` has the parts of each row. `compute(missing, deliver)` does some of them.
/// `finish(row, parts, whole)` is called once for each row: when its last part has come, or after a
/// stop with those that have. It returns the row's lines.
template <class Part, class KeyOf, class Compute, class Finish>
void solve_parts(const RunOptions& options, Backend backend, std::span<const int> counts,
                 const KeyOf& key_of, const Compute& compute, const Finish& finish) {
  std::vector<PartOfRow> parts;
  std::vector<std::size_t> firsts;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    firsts.push_back(parts.size());
    for (int index = 0; index < counts[row]; ++index) parts.push_back({row, index});
  }
  std::vector<std::map<int, Part>> found(counts.size());
  std::vector<bool> closed(counts.size());
  Progress progress{.rows = counts.size()};
  const auto close = [&](std::size_t row, bool whole) {
    std::vector<Part> own;
    for (auto& [index, part] : std::exchange(found[row], {})) own.push_back(std::move(part));
    const std::vector<Row> lines = finish(row, std::move(own), whole);
    closed[row] = true;
    ++progress.rows_done;
    if (whole && options.finished) options.finished(row, lines);
  };
  const auto receive = [&](std::size_t unit, Part part) {
    const auto [row, index] = parts[unit];
    found[row].emplace(index, std::move(part));
    if (std::ssize(found[row]) == counts[row]) close(row, true);
    progress.share += 1 / static_cast<double>(parts.size());
    if (options.progress) options.progress(progress);
  };
  const auto compute_units = [&](const std::vector<std::size_t>& units,
                                 const Deliver<Part>& deliver) {
    std::vector<PartOfRow> missing;
    missing.reserve(units.size());
    for (const std::size_t unit : units) missing.push_back(parts[unit]);
    compute(missing, DeliverPart<Part>([&](PartOfRow part, Part result, bool finished) {
              deliver(firsts[part.row] + part.index, std::move(result), finished);
            }));
  };

  // Processes meet now and then, so that finished rows reach the first one.
  const std::size_t round = options.cluster.size > 1 ? 32 * options.cluster.size : parts.size();
  const Ledger ledger(options, backend);
  for (std::size_t first = 0; first < parts.size(); first += round) {
    std::vector<std::size_t> units(std::min(round, parts.size() - first));
    std::iota(units.begin(), units.end(), first);
    const auto key = [&](std::size_t unit) { return key_of(parts[unit]); };
    if (!ledger.obtain<Part>(units, key, compute_units, receive)) break;
  }
  for (std::size_t row = 0; row < counts.size(); ++row) {
    if (!closed[row]) close(row, false);
  }
}

}  // namespace cavity
