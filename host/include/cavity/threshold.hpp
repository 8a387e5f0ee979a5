// Where a transition lies, with an error bar.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/reconstruct.hpp"
#include "cavity/result.hpp"
#include "cavity/run.hpp"

namespace cavity {

enum class Kind : std::uint8_t {
  reconstruction,
  condensation,
  kesten_stigum,
  rigidity,
  satisfiability,
  ferromagnetic,
  spinodal,
  coexistence,
  spin_glass,
  decoding,
};
/// `unexamined` is for a kind that says nothing of the order of a transition. Its cell is empty.
enum class Transition : std::uint8_t { continuous, discontinuous, undecided, none, unexamined };

std::string to_string(Kind kind);
std::string to_string(Transition transition);

/// What is sought, and in which parameter, if the options do not say.
Kind default_kind(const Model& model);
std::string default_vary(const Model& model);

struct ThresholdOptions {
  /// Left empty, `reconstruction`, or `decoding` for a code.
  std::vector<Kind> kinds{};
  /// The parameter to solve for. By default the ensemble's unknown, or else the model's choice.
  std::string vary{};
  /// The wanted total standard error. By default 1e-4 of the value, but 1e-3 of a field and 5e-3 of
  /// a fugacity.
  std::optional<double> tolerance{};
  Root root = Root::offspring;
  RunOptions run{};
};

/// A fixed point, stable or not: the parameter value at which the order parameter is `psi`.
struct BranchPoint {
  double psi = 0;
  Estimate parameter;
};

struct Threshold {
  Point point;
  Kind kind = Kind::reconstruction;
  std::string vary;
  Status status = Status::interrupted;
  Transition transition = Transition::undecided;
  /// Empty if there is no transition in the parameter's range.
  std::optional<Estimate> threshold;
  /// Where the uninformed fixed point turns unstable. In ε this may lie beyond 1.
  std::optional<double> kesten_stigum;
  // On the informed side of the transition.
  std::optional<Estimate> psi;
  std::optional<Estimate> information;
  std::optional<Estimate> complexity;
  std::optional<Estimate> frozen;   ///< at rigidity and satisfiability
  std::optional<Estimate> density;  ///< for the hard-core model
  std::vector<BranchPoint> branch;
  /// The range that the search covered, if it found nothing or stopped short of the end.
  std::optional<double> searched_from;
  std::optional<double> searched_to;
  /// For an instability: the solution that it is of, and whether a large graph is in that one.
  std::string solution;
  std::optional<bool> in_equilibrium;
};

/// The first transition of the first kind.
Threshold find_threshold(const Model& model, const Ensemble& ensemble,
                         const ThresholdOptions& options = {});

/// Every transition of each kind, point by point. Each is what that point gives alone.
std::vector<Threshold> find_thresholds(std::span<const Point> points,
                                       const ThresholdOptions& options = {});

Row to_row(const Threshold& result);
std::vector<Row> branch_rows(const Threshold& result);

}  // namespace cavity
