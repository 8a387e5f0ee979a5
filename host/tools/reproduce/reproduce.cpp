#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/tools/reproduce/items.hpp"

namespace cavity {
namespace {

struct Item {
  const char* name;
  const char* summary;
  published::Comparisons (*compute)(const RunOptions&);
};

constexpr auto items = std::to_array<Item>({
    {"table1", "Mezard and Montanari, Table I: the Potts ferromagnet",
     published::ferromagnetic_table},
    {"table2", "Their Table II: the antiferromagnet", published::antiferromagnetic_table},
    {"figure3", "Their Figure 3: the complexity of the trial laws", published::trial_complexity},
    {"figure4", "Their Figure 4: the information against the depth",
     published::information_by_depth},
    {"figure5", "Their Figure 5: the threshold for up to 100 colors", published::many_colors},
    {"figure6", "Their Figure 6: a continuous and a discontinuous transition",
     published::two_transitions},
    {"coloring", "The phase diagram of random graph coloring", published::coloring},
    {"ksat", "The phase diagram of random k-SAT", published::ksat},
    {"codes", "The decoding thresholds of two LDPC codes", published::codes},
    {"xorsat", "The finite-size scaling of XORSAT's core", published::core_scaling},
});

}  // namespace

std::vector<Reproducible> reproducibles() {
  std::vector<Reproducible> all;
  all.reserve(items.size());
  for (const Item& item : items) all.push_back({item.name, item.summary});
  return all;
}

std::optional<double> Comparison::errors_off() const {
  if (!ours || !published) return std::nullopt;
  // Two exact numbers differ by their rounding.
  return (ours->value - published->value) /
         std::max(std::hypot(ours->error, published->error), 1e-12);
}

std::vector<Comparison> reproduce(const std::string& name, const RunOptions& options) {
  RunOptions run = options;
  run.finished = nullptr;
  std::vector<std::string_view> names;
  std::vector<Comparison> all;
  for (const Item& item : items) {
    names.emplace_back(item.name);
    if (name != "all" && name != item.name) continue;
    std::vector<Row> rows;
    for (Comparison& one : item.compute(run)) {
      one.name = item.name;
      rows.push_back(to_row(all.emplace_back(std::move(one))));
    }
    if (options.finished && !(options.cancelled && options.cancelled()))
      options.finished(names.size() - 1, rows);
  }
  if (all.empty()) {
    throw InputError(fmt::format("there is no table or figure '{}'; give {} or all", name,
                                 fmt::join(names, ", ")));
  }
  return all;
}

Row to_row(const Comparison& one) {
  const std::optional<double> off = one.errors_off();
  return {{"name", one.name},
          {"quantity", one.quantity},
          {"series", one.series},
          {"parameter", one.parameter},
          {"at", one.at},
          {"ours", one.ours},
          {"published", one.published},
          {"errors_off", off ? Cell(std::round(*off * 10) / 10 + 0.0) : Cell()},
          {"status", to_string(one.status)},
          {"note", one.note.empty() ? Cell() : Cell(one.note)}};
}

}  // namespace cavity
