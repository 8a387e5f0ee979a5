// The tables and figures that `reproduce` has.
#pragma once

#include "cavity/reproduce.hpp"

namespace cavity::published {

using Comparisons = std::vector<Comparison>;

Comparisons ferromagnetic_table(const RunOptions& run);
Comparisons antiferromagnetic_table(const RunOptions& run);
Comparisons coloring(const RunOptions& run);
Comparisons ksat(const RunOptions& run);
Comparisons codes(const RunOptions& run);

Comparisons trial_complexity(const RunOptions& run);
Comparisons information_by_depth(const RunOptions& run);
Comparisons many_colors(const RunOptions& run);
Comparisons two_transitions(const RunOptions& run);
Comparisons core_scaling(const RunOptions& run);

inline std::optional<Estimate> exactly(std::optional<double> value) {
  return value ? std::optional(Estimate{*value, 0}) : std::nullopt;
}

}  // namespace cavity::published
