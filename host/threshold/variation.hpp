// The parameter that a threshold is sought in, as a knob, and back in the user's terms.
#pragma once

#include <optional>
#include <string>

#include "cavity/threshold.hpp"
#include "host/model/description.hpp"
#include "host/threshold/integer.hpp"

namespace cavity {

class Variation {
 public:
  /// Throws InputError unless the point is complete but for the parameter to vary.
  Variation(const Point& point, const ThresholdOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// At an arbitrary value of the varied parameter.
  [[nodiscard]] const Problem& problem() const { return problem_; }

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
  [[nodiscard]] Problem problem_at(std::optional<double> value) const;
  [[nodiscard]] double derivative(double knob) const;

  const Point* point_;
  const ThresholdOptions* options_;
  const Description* model_;
  std::string name_;
  const Parameter* parameter_;
  Problem problem_;
};

}  // namespace cavity
