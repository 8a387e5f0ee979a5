// Marginals and log Z of one instance: by belief propagation, or exactly. See docs/inference.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cavity/graph.hpp"
#include "cavity/run.hpp"

namespace cavity {

/// What a point is solved on, and what is kept of the solution.
struct InstanceOptions {
  /// Left out, instances are generated from the point's ensemble.
  std::shared_ptr<const Instance> instance{};
  std::uint64_t graph_seed = 1;
  int instances = 1;
  // Each is empty, or has a value per variable. In the last two, −1 is unknown.
  std::vector<double> fields{};  ///< added to the Ising model's
  std::vector<int> evidence{};
  std::vector<int> truth{};  ///< in place of the planted states

  bool keep_marginals = false;
  bool keep_factor_marginals = false;
  /// The variables whose joint marginal is wanted.
  std::vector<std::uint32_t> local{};
};

/// `automatic` is `positive` for a ferromagnet, and else `random`.
enum class Start : std::uint8_t { automatic, uniform, random, positive, planted };
/// `automatic` is `single` wherever that gives five digits.
enum class Precision : std::uint8_t { automatic, single, twice };

struct BpOptions {
  InstanceOptions on{};
  /// The first start. With `run.replicas` of them, the others are random.
  Start start = Start::automatic;
  Precision precision = Precision::automatic;
  /// The share of the old message that is kept. Left out, it adapts.
  std::optional<double> damping{};
  std::optional<double> tolerance{};
  std::optional<int> max_iterations{};
  /// Solve the TAP equations of the Ising model instead.
  bool tap = false;
  RunOptions run{};
};

/// Over several instances, the numbers are means with their errors.
struct Inference {
  Point point;
  Status status = Status::interrupted;
  std::int64_t variables = 0;
  int instances = 1;
  int solved = 0;  ///< instances whose status is `ok`
  std::optional<Estimate> log_z;
  // Per variable.
  std::optional<Estimate> free_entropy;
  std::optional<Estimate> energy;
  std::optional<Estimate> entropy;
  std::optional<Estimate> magnetization;
  std::optional<Estimate> density;
  std::optional<Estimate> accuracy;

  // Of belief propagation.
  int starts = 0;        ///< that ended here
  int fixed_points = 0;  ///< distinct ones; over instances, the most
  std::int64_t iterations = 0;
  double residual = 0;
  double damping = 0;
  Precision precision = Precision::twice;
  double updates_per_second = 0;
  /// Of `exact`: the most variables in one table, less one.
  std::optional<int> width;

  // Kept on request. In a table, the last variable's state changes fastest.
  std::shared_ptr<const Instance> instance;
  std::vector<int> states;        ///< by variable; one number if all have as many
  std::vector<double> marginals;  ///< variable by variable
  std::vector<std::vector<double>> factor_marginals;  ///< by edge or factor
  std::vector<std::uint32_t> local;
  std::vector<double> local_marginal;
};

/// For each point, a result per distinct fixed point, by falling log Z, and then one for the starts
/// that found none. Over several instances, one result, of each instance's first.
std::vector<Inference> belief_propagation(std::span<const Point> points,
                                          const BpOptions& options = {});
/// The first result.
Inference belief_propagation(const Model& model, const Ensemble& ensemble,
                             const BpOptions& options = {});

/// By variable elimination. Throws InputError if the width is too large. Of `run`, it uses
/// `cancelled`.
std::vector<Inference> exact(std::span<const Point> points, const InstanceOptions& options = {},
                             const RunOptions& run = {});
Inference exact(const Model& model, const Ensemble& ensemble, const InstanceOptions& options = {},
                const RunOptions& run = {});

std::vector<Row> to_rows(std::span<const Inference> results);

// As CSV, under the instance's labels. With several results, a first column numbers them.
void write_marginals(const std::filesystem::path& file, std::span<const Inference> results);
void write_factor_marginals(const std::filesystem::path& file, std::span<const Inference> results);
void write_local_marginals(const std::filesystem::path& file, std::span<const Inference> results);

}  // namespace cavity
