// A checkpoint keeps each finished point as its rows, with their columns' names. Any later version
// can print those, whatever has become of the solvers that found them.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "cavity/checkpoint.hpp"
#include "src/command.hpp"

namespace cavity::program {

bool is_interrupted(const Row& row);

// A point is known by the columns that say what it is, such as the model and its parameters.

/// Takes the rows of `point` off the front of `rows`.
std::vector<Row> take_rows_of(const Row& point, std::span<const Row>& rows);

std::optional<std::vector<Row>> find_rows(const Checkpoint& checkpoint, const Row& point);
/// Keeps nothing if one of them was interrupted.
void keep_rows(Checkpoint& checkpoint, const Row& point, std::span<const Row> rows);

/// Version 0.1.0 kept its rows only in the output file, and that file's hash in the journal. If
/// this is such a file, in CSV or JSON, the checkpoint takes the finished rows in. But that version
/// misread some graphs and matrices, so rows that come from one are only copied aside.
void adopt_rows(const Arguments& arguments, std::span<const Row> points,
                const std::filesystem::path& output);

}  // namespace cavity::program
