// Rows as a table for people, as CSV and as JSON.
#pragma once

#include <span>
#include <string>

#include "cavity/result.hpp"

namespace cavity::program {

// All rows have the same columns.
std::string to_table(std::span<const Row> rows);
std::string to_csv(std::span<const Row> rows);
std::string to_json(const Row& meta, std::span<const Row> rows);

}  // namespace cavity::program
