// The groups of options that commands share, and what each group reads as.
#pragma once

#include <initializer_list>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/reconstruct.hpp"
#include "cavity/run.hpp"
#include "src/command.hpp"

namespace cavity::program {

std::vector<Option> join(std::initializer_list<std::vector<Option>> groups);

/// The model and the ensemble.
std::vector<Option> point_options();
std::vector<Point> read_points(const Arguments& arguments);

Option vary_option();
Option root_option();
Root read_root(const Arguments& arguments);

std::vector<Option> run_options();
RunOptions read_run_options(const Arguments& arguments);

}  // namespace cavity::program
