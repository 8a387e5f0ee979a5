// Rows as a table for people, as CSV and as JSON.
#pragma once

#include <span>
#include <string>

#include "cavity/result.hpp"

namespace cavity::program {

/// With a mark in place of each byte that is not.
std::string valid_utf8(const std::string& text);

/// Whether the column says what was asked, and not what was found.
bool is_input(std::string_view name);
std::string table_field(const std::string& name, const Cell& cell);
/// Throws InputError for a name that no row has.
std::vector<Row> with_columns(std::span<const Row> rows, std::span<const std::string_view> names);
/// In lines of at most `width`. Without `every_column`, it leaves out empty ones and bookkeeping.
std::string to_table(std::span<const Row> rows, std::size_t width, bool every_column);
std::string to_csv(std::span<const Row> rows);
std::string to_json(const Row& meta, std::span<const Row> rows);

}  // namespace cavity::program
