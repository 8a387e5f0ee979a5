// The options that name an instance, and the files of marginals.
#pragma once

#include <span>
#include <vector>

#include "cavity/inference.hpp"
#include "src/command.hpp"

namespace cavity::program {

Option file_format_option();
Option graph_columns_option();
FileFormat read_file_format(const Arguments& arguments, const std::string& option);
ReadOptions read_read_options(const Arguments& arguments);

/// What `bp` and `exact` share.
std::vector<Option> instance_options(Calculation calculation = Calculation::instance);

struct InstanceRequest {
  std::vector<Point> points;
  InstanceOptions on;
};
/// Also checks that the files of marginals can be written.
InstanceRequest read_instance_request(const Arguments& arguments);

class Report;
/// Writes the rows and the marginals, and returns the exit status.
int report_inferences(const Arguments& arguments, const Report& report, std::span<const Row> rows,
                      std::span<const Inference> results);

}  // namespace cavity::program
