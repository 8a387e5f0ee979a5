// Linear systems over GF(2): their cores, their solutions, and the theory of both, from Section 6
// of Dembo and Montanari. See docs/xorsat.md.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cavity/graph.hpp"
#include "cavity/run.hpp"

namespace cavity {

/// The size of a random system. Give two of the three; α is equations per variable.
struct System {
  std::optional<double> equations{};
  std::optional<double> variables{};
  std::optional<double> alpha{};

  operator Ensemble() const;
};

/// With ρ = 1/α = ρ_d + r/√N, N equations have a core with the chance Φ(−r a + b κ N^(−1/6)).
struct XorsatConstants {
  int arity = 0;
  double alpha_d = 0;
  double alpha_s = 0;
  double rho_d = 0;
  double theta_d = 0;  ///< the share of the equations that is peeled before the first core
  double a = 0;
  double b = 0;
  double kappa = 0;
};

/// The arity is from 3 to 64.
XorsatConstants xorsat_constants(int arity);

/// Of a large random system. All are 0 below α_d.
struct XorsatCore {
  double alpha = 0;
  double equations = 0;      ///< as a share of all
  double variables = 0;      ///< the same
  double log2_clusters = 0;  ///< per variable; negative past α_s
};

XorsatCore xorsat_core(int arity, double alpha);

/// Once the share θ of N equations is peeled, N y₁ variables have degree 1 and N y₂ have more.
/// Their covariance is N Q.
struct PeelingState {
  int arity = 0;
  double alpha = 0;
  double theta = 0;
  double y1 = 0;
  double y2 = 0;
  double q11 = 0;
  double q12 = 0;
  double q22 = 0;
};

/// By default α is α_d, and there are 21 times up to where peeling stops.
std::vector<PeelingState> peeling_trajectory(int arity, std::optional<double> alpha = {},
                                             std::vector<double> times = {});

struct PeelOptions {
  /// Left out, as many as have about 5e7 equations in all, and from 100 to 100,000.
  std::optional<int> samples{};
  /// Keep each sample, and find its onset.
  bool keep_samples = false;
  RunOptions run{};
};

struct PeeledSample {
  std::int64_t core_equations = 0;
  std::int64_t core_variables = 0;
  /// As equations are added one by one, their number when a core first appears.
  std::int64_t onset = 0;
};

struct Peeling {
  Point point;
  Status status = Status::interrupted;
  std::int64_t equations = 0;
  std::int64_t variables = 0;
  std::int64_t samples = 0;
  std::optional<Estimate> core_probability;
  /// The share of the equations in the core, where there is one.
  std::optional<Estimate> core_size;
  std::optional<XorsatConstants> constants;  ///< empty at arity 2, as are the next three
  std::optional<double> scaled;              ///< r a − b κ N^(−1/6)
  std::optional<double> predicted;           ///< Φ(−scaled)
  std::optional<double> predicted_size;
  double updates_per_second = 0;  ///< in equations
  std::vector<PeeledSample> each;
};

/// A point is an `Xorsat` and a `System`. Every socket has an independent uniform variable.
std::vector<Peeling> peel(std::span<const Point> points, const PeelOptions& options = {});
Peeling peel(int arity, const System& size, const PeelOptions& options = {});

struct LinearSolution {
  std::int64_t equations = 0;
  std::int64_t variables = 0;
  std::int64_t rank = 0;
  bool satisfiable = false;
  std::optional<std::int64_t> log2_solutions;
  std::int64_t core_equations = 0;
  std::int64_t core_variables = 0;
  /// One solution, by variable; empty if there is none.
  std::vector<int> values;
};

/// The instance has parity constraints, and perhaps clauses of one literal. Throws InputError for
/// any other, and for a core that is too large to eliminate.
LinearSolution solve_linear(const Instance& instance);

/// What `generate` makes of an `Xorsat` and a `System`, or a `Degree` with `variables`.
Instance generate_system(const Point& point, std::uint64_t graph_seed = 1);

Row to_row(const XorsatConstants& constants, const std::optional<XorsatCore>& core = {});
Row to_row(const PeelingState& state);
Row to_row(const Peeling& result);
std::vector<Row> sample_rows(const Peeling& result);
Row to_row(const LinearSolution& result);

}  // namespace cavity
