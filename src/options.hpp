// The groups of options that commands share, and what each group reads as.
#pragma once

#include <initializer_list>
#include <vector>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "cavity/reconstruct.hpp"
#include "cavity/run.hpp"
#include "src/command.hpp"

namespace cavity::program {

std::vector<Option> join(std::initializer_list<std::vector<Option>> groups);
std::vector<Option> without(std::vector<Option> options, const std::vector<std::string>& names);

/// For a command that has one model: some of its parameters.
std::vector<Option> parameter_options(const std::vector<std::string_view>& names);

/// The model and the ensemble. The help leaves out the options in `refused`.
std::vector<Option> point_options(Calculation calculation,
                                  const std::set<std::string_view>& refused = {});
std::vector<Point> read_points(const Arguments& arguments, const std::string& usual_model = {});
/// The first model that takes all the parameters that are given.
std::string first_model_for(const Arguments& arguments, Calculation calculation);
/// The name of a typed model.
inline std::string name_of(const Model& model) { return model.name; }

/// Runs `read`, and puts the option before the message of its InputError.
template <class Read>
auto naming(const std::string& option, const Read& read) try {
  return read();
} catch (const InputError& error) {
  throw InputError(option + ": " + error.what());
}

/// The model with its name alone.
Model named_model(const Arguments& arguments);

Option vary_option();
Option root_option();
Root read_root(const Arguments& arguments);

std::uint64_t read_seed(const Arguments& arguments, const std::string& option);

std::vector<Option> run_options();
RunOptions read_run_options(const Arguments& arguments);

}  // namespace cavity::program
