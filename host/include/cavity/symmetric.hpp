// Replica-symmetric solutions, density evolution and survey propagation.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cavity/reconstruct.hpp"

namespace cavity {

/// The leaves of the tree. `automatic` gives the solution that a large random graph is in.
enum class Boundary : std::uint8_t { automatic, free, plus };
std::string to_string(Boundary boundary);

struct SymmetricOptions {
  Boundary start = Boundary::automatic;
  /// Left out, the fixed point. With it, only what the root shows is reported.
  std::optional<int> depth{};
  RunOptions run{};
};

/// How a fixed point was found.
struct Effort {
  Status status = Status::interrupted;
  Method method = Method::iterated;
  std::int64_t generations = 0;
  std::int64_t population = 0;
  int replicas = 0;
  double updates_per_second = 0;
};

/// Per vertex of the graph.
struct SymmetricSolution : Effort {
  Point point;
  Boundary start = Boundary::automatic;
  std::optional<Estimate> free_entropy;
  std::optional<Estimate> energy;
  std::optional<Estimate> entropy;
  std::optional<Estimate> magnetization;
  std::optional<Estimate> density;  ///< in its place, for the hard-core model
  std::optional<Estimate> overlap;  ///< the mean square of a vertex's magnetization or occupancy
  /// The growth per generation of a small random perturbation. Above 1 the solution is wrong.
  std::optional<Estimate> stability;
  std::optional<Estimate> bit_error;  ///< of a code
};

SymmetricSolution replica_symmetric(const Model& model, const Ensemble& ensemble,
                                    const SymmetricOptions& options = {});
std::vector<SymmetricSolution> replica_symmetric(std::span<const Point> points,
                                                 const SymmetricOptions& options = {});

/// Both are 0 where the only fixed point is the one without warnings.
struct SurveySolution : Effort {
  Point point;
  std::optional<Estimate> complexity;  ///< the log of the number of clusters, per variable
  std::optional<Estimate> frozen;      ///< the chance that a variable's message is a warning
};

SurveySolution survey_propagation(const Model& model, const Ensemble& ensemble,
                                  const RunOptions& options = {});
std::vector<SurveySolution> survey_propagation(std::span<const Point> points,
                                               const RunOptions& options = {});

Row to_row(const SymmetricSolution& result);
Row to_row(const SurveySolution& result);

}  // namespace cavity
