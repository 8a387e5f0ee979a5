// Published tables and figures, computed again. See docs/reproduce.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cavity/run.hpp"

namespace cavity {

struct Reproducible {
  std::string name;
  std::string summary;
};
std::vector<Reproducible> reproducibles();

/// One number of a table, or one point of a figure.
struct Comparison {
  std::string name;
  std::string quantity;
  std::string series;
  /// The series' abscissa, by name and value.
  std::string parameter;
  double at = 0;
  std::optional<Estimate> ours;
  /// Where no error is printed, it is a unit in the last digit. Empty for a point of a figure.
  std::optional<Estimate> published;
  std::string note;
  Status status = Status::ok;

  /// (ours − published), in their combined standard errors.
  [[nodiscard]] std::optional<double> errors_off() const;
};

/// `name` is one of those, or `all`. `RunOptions::finished` is called for each table or figure.
std::vector<Comparison> reproduce(const std::string& name, const RunOptions& options = {});

Row to_row(const Comparison& one);

}  // namespace cavity
