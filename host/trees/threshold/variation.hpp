// The parameter that a threshold is sought in, as a knob, and back in the user's terms.
#pragma once

#include <optional>
#include <string>

#include "cavity/threshold.hpp"
#include "host/models/description.hpp"
#include "host/trees/threshold/scan.hpp"

namespace cavity {

/// Throws InputError unless the point has room for it. Only one that is not `steered` may be a
/// field.
const Parameter& varied_parameter(const Point& point, const ThresholdOptions& options,
                                  bool steered);

/// The standard error of a threshold: by default, and as the user wants it.
double usual_error(const Parameter& parameter, double value);
double wanted_error(const ThresholdOptions& options, const Parameter& parameter, double value);

class Variation {
 public:
  /// Throws InputError unless the point is complete but for the parameter to vary. With an `aim`,
  /// the recursion is the replica-symmetric one, and otherwise that of reconstruction.
  Variation(const Point& point, const ThresholdOptions& options,
            std::optional<Approach::Aim> aim = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Parameter& parameter() const { return *parameter_; }
  /// At an arbitrary value of the varied parameter.
  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// See `Equilibrium::branch`.
  [[nodiscard]] const std::function<ExactBranch()>& exact_branch() const { return branch_; }
  /// Whether no child tells anything of its parent, whatever the parameter.
  [[nodiscard]] bool blind() const;
  /// The point with the parameter at this value.
  [[nodiscard]] Point point_at(double value) const;
  [[nodiscard]] Problem problem_at(double value) const;
  /// Puts the linear instability at this value of the parameter.
  void set_linear(double value);

  [[nodiscard]] bool is_integer() const { return parameter_->type == Parameter::Type::integer; }
  /// For an integer.
  [[nodiscard]] Ladder ladder() const;
  /// The first integer at which a condition that needs no run changes.
  [[nodiscard]] std::optional<double> first_change(
      const std::function<bool(const Problem&)>& holds) const;
  [[nodiscard]] Axis axis() const;

  /// The knob at the linear instability, even beyond its range, and the parameter there.
  [[nodiscard]] std::optional<double> linear() const;
  [[nodiscard]] std::optional<double> kesten_stigum() const;

  /// The parameter at this value of the knob, if it has one.
  [[nodiscard]] std::optional<double> express(double knob) const;
  [[nodiscard]] std::optional<Estimate> express(const Estimate& knob) const;
  /// The values of the parameter that its knob spans.
  [[nodiscard]] std::pair<double, double> range() const;
  /// The wanted error of the knob.
  [[nodiscard]] double tolerance(double knob) const;

  /// How fast the parameter changes with the knob, in size.
  [[nodiscard]] double derivative(double knob) const;

 private:
  const Point* point_;
  const ThresholdOptions* options_;
  const Parameter* parameter_;
  std::string name_;
  Problem problem_;
  std::function<ExactBranch()> branch_;
};

}  // namespace cavity
