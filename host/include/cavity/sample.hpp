// Glauber dynamics of many replicas on one instance. See docs/sampling.md.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cavity/inference.hpp"

namespace cavity {

enum class Dynamics : std::uint8_t { heat_bath, metropolis };

/// With `automatic`, half the replicas start at random and half ordered, so that a metastable state
/// does not pass for the equilibrium.
enum class SampleStart : std::uint8_t { automatic, random, ordered, planted };

struct SampleOptions {
  /// Without evidence or marginals.
  InstanceOptions on{};
  Dynamics dynamics = Dynamics::heat_bath;
  SampleStart start = SampleStart::automatic;
  /// Shift all states at random after each sweep. It needs a model without fields.
  bool global_flip = false;
  /// The measured sweeps. Left out, the run doubles until it has equilibrated.
  std::optional<int> sweeps{};
  /// The sweeps before those; by default, as many.
  std::optional<int> warmup{};
  // These two are of one instance.
  bool keep_histogram = false;
  bool keep_types = false;
  /// At which the point-to-set correlation is wanted.
  std::vector<int> radii{};
  RunOptions run{};
};

struct HistogramBin {
  double value = 0;  ///< of the magnetization, or of the density
  Estimate probability;
};

/// E ‖law of a vertex given all from this distance on − its own law‖, in total variation.
struct PointToSet {
  int radius = 0;
  std::optional<Estimate> graph;
  /// On the tree with the graph's degree law, if `reconstruct` has the model.
  std::optional<Estimate> tree;
};

/// Per vertex, with times in sweeps. Over several instances, the errors are from their scatter.
struct Sampling {
  Point point;
  Status status = Status::interrupted;
  /// The first check of equilibrium that failed; empty if none did.
  std::string unsettled;
  std::int64_t variables = 0;
  int instances = 1;
  int replicas = 0;
  std::int64_t sweeps = 0;
  std::int64_t warmup = 0;
  double updates_per_second = 0;

  std::optional<Estimate> energy;
  std::optional<Estimate> magnetization;
  std::optional<Estimate> abs_magnetization;
  std::optional<Estimate> density;  ///< in place of those two, for the hard-core model
  std::optional<Estimate> overlap;
  std::optional<Estimate> sphericity;
  std::optional<Estimate> autocorrelation_time;
  std::optional<Estimate> reversal_time;  ///< empty if the leading state never changed
  std::optional<Estimate> flip_rate;

  std::vector<HistogramBin> histogram;
  /// For each pair of replicas at the end, the share of the vertices in the states x and y.
  std::vector<Matrix> types;
  std::vector<PointToSet> point_to_set;
};

/// For `ising`, `potts`, `coloring` and `hard-core`. Each result is what that point gives alone.
std::vector<Sampling> sample(std::span<const Point> points, const SampleOptions& options = {});
Sampling sample(const Model& model, const Ensemble& ensemble, const SampleOptions& options = {});

/// One row, or one for each radius.
std::vector<Row> to_rows(const Sampling& result);
std::vector<Row> histogram_rows(const Sampling& result);
std::vector<Row> type_rows(const Sampling& result);

}  // namespace cavity
