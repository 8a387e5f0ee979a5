// The parameter that a threshold is sought in, as a knob, and back in the user's terms.
#pragma once

#include <optional>
#include <string>

#include "cavity/threshold.hpp"
#include "host/models/description.hpp"
#include "host/trees/threshold/crossing.hpp"

namespace cavity {

/// Throws InputError unless the point has room for it. Only one that is not `steered` may be a
/// field.
const Parameter& varied_parameter(const Point& point, const ThresholdOptions& options,
                                  bool steered);

/// The range of an integer parameter.
IntegerAxis integer_range(const Parameter& parameter);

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

  /// See `Equilibrium::onset`.
  [[nodiscard]] const decltype(Equilibrium::onset)& exact_onset() const { return onset_; }
  /// The point with the parameter at this value.
  [[nodiscard]] Point point_at(double value) const;
  /// Puts the linear instability at this value of the parameter.
  void set_linear(double value);

  [[nodiscard]] bool is_integer() const { return parameter_->type == Parameter::Type::integer; }
  [[nodiscard]] IntegerAxis integer_axis() const;
  [[nodiscard]] Axis axis() const;

  /// The knob at the linear instability, even beyond its range, and the parameter there.
  [[nodiscard]] std::optional<double> linear() const;
  [[nodiscard]] std::optional<double> kesten_stigum() const;

  /// The parameter at this value of the knob, if it has one.
  [[nodiscard]] std::optional<double> express(double knob) const;
  [[nodiscard]] std::optional<Estimate> express(const Estimate& knob) const;
  /// The wanted error of the knob.
  [[nodiscard]] double tolerance(double knob) const;

 private:
  [[nodiscard]] double derivative(double knob) const;

  const Point* point_;
  const ThresholdOptions* options_;
  const Parameter* parameter_;
  std::string name_;
  Problem problem_;
  decltype(Equilibrium::onset) onset_;
};

}  // namespace cavity
