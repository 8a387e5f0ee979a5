#include "src/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>
#include <vector>

#include "cavity/errors.hpp"

namespace cavity::program {
namespace {

using Json = nlohmann::ordered_json;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// Splits each estimate `x` into the columns `x` and `x_err`.
Json flatten(const Row& row) {
  Json flat = Json::object();
  for (const auto& [column, cell] : row) {
    const std::string& name = column;
    std::visit(Overloaded{[&](std::monostate) { flat[name] = nullptr; },
                          [&](const std::optional<Estimate>& estimate) {
                            flat[name] = estimate ? Json(estimate->value) : Json();
                            flat[name + "_err"] = estimate ? Json(estimate->error) : Json();
                          },
                          [&](const auto& value) { flat[name] = value; }},
               cell);
  }
  return flat;
}

/// Every column, in the widest row's order. A row without a solution lacks an accuracy, and one
/// that an earlier version left in a checkpoint has that version's columns.
Row columns_of(std::span<const Row> rows) {
  Row all = rows.empty() ? Row() : *std::ranges::max_element(rows, {}, &Row::size);
  for (const Row& row : rows) {
    for (const auto& column : row) {
      if (std::ranges::find(all, column.first, &Row::value_type::first) == all.end())
        all.push_back(column);
    }
  }
  return all;
}

Json blank_of(std::span<const Row> rows) {
  Json blank = flatten(columns_of(rows));
  for (Json& value : blank) value = nullptr;
  return blank;
}

/// A heading and the fields below it.
using Column = std::vector<std::string>;

std::size_t width_of(std::span<const Column> columns) {
  std::size_t width = 0;
  for (const Column& column : columns)
    width += (width > 0 ? 2 : 0) + std::ranges::max(column, {}, &std::string::size).size();
  return width;
}

std::string lay_out(std::span<const Column> columns) {
  if (columns.empty() || columns.front().empty()) return "";
  Column lines(columns.front().size());
  for (const Column& column : columns) {
    const std::size_t width = &column == &columns.back() ? 1 : width_of({&column, 1}) + 2;
    for (std::size_t i = 0; i < lines.size(); ++i)
      lines[i] += fmt::format("{:<{}}", column[i], width);
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

/// How a result was got, unless that is the result, as in a benchmark.
bool is_bookkeeping(const std::string& name, std::span<const Row> rows) {
  constexpr auto names = std::to_array<std::string_view>(
      {"generations", "population", "replicas", "method", "updates_per_second", "sweeps", "warmup",
       "residual", "damping", "precision", "entries"});
  return std::ranges::count(names, name) > 0 &&
         std::ranges::count(rows.front(), "speedup", &Row::value_type::first) == 0;
}

/// RFC 4180.
std::string csv_field(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return value.dump();
  auto text = value.get<std::string>();
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string valid_utf8(const std::string& text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool is_input(std::string_view name) {
  constexpr std::array others{"kind",  "start",   "mu",        "u",
                              "theta", "degrees", "offspring", "priors"};
  static const std::vector<Parameter> known = parameters();
  // An instance's size follows from the options.
  return name != "variables" && (std::ranges::count(others, name) > 0 ||
                                 std::ranges::count(known, name, &Parameter::name) > 0);
}

std::string table_field(const std::string& name, const Cell& cell) {
  // Timings are not good to more digits than these.
  const bool timing = name.ends_with("_per_second") || name == "speedup" ||
                      name == "share_of_copy" || name == "residual" || name == "damping";
  return std::visit(
      Overloaded{[](std::monostate) -> std::string { return "-"; },
                 [](const std::optional<Estimate>& estimate) -> std::string {
                   return estimate ? to_string(*estimate) : "-";
                 },
                 [&](double value) { return fmt::format("{:.{}g}", value, timing ? 3 : 9); },
                 [](const std::string& text) {
                   return text.size() > 40 && text.find(' ') == std::string::npos
                              ? text.substr(0, 37) + "..."
                              : text;
                 },
                 [](const auto& value) { return fmt::format("{}", value); }},
      cell);
}

std::vector<Row> with_columns(std::span<const Row> rows, std::span<const std::string_view> names) {
  const Row all = columns_of(rows);
  std::vector<Row> chosen(rows.size());
  for (const std::string_view name : names) {
    if (!rows.empty() && std::ranges::count(all, name, &Row::value_type::first) == 0) {
      throw InputError(fmt::format("--columns: '{}' is none of {}. An estimate brings its error",
                                   name, fmt::join(all | std::views::keys, ", ")));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto cell = std::ranges::find(rows[i], name, &Row::value_type::first);
      if (cell != rows[i].end()) chosen[i].push_back(*cell);
    }
  }
  return chosen;
}

std::string to_table(std::span<const Row> rows, std::size_t width, bool every_column) {
  std::vector<Column> columns;
  for (const auto& [name, first] : columns_of(rows)) {
    Column column{name};
    for (const Row& row : rows) {
      const auto cell = std::ranges::find(row, name, &Row::value_type::first);
      column.push_back(cell == row.end() ? "-" : table_field(name, cell->second));
    }
    const bool empty = std::ranges::count(column, "-") == std::ssize(rows);
    const bool answer = name == "threshold";
    if (every_column || answer || (!empty && !is_bookkeeping(name, rows)))
      columns.push_back(std::move(column));
  }
  if (width_of(columns) <= width) return lay_out(columns);
  // What is the same in every row is said once, above the rest. Of a single row, that is
  // everything.
  std::vector<Column> shared(2);
  std::erase_if(columns, [&](const Column& column) {
    const bool same =
        std::ranges::count(column | std::views::drop(1), column[1]) == std::ssize(rows);
    if (!same || (rows.size() > 1 && every_column)) return false;
    for (const int i : {0, 1}) shared[i].push_back(column[i]);
    return true;
  });
  std::string text = lay_out(shared);
  // What is still too wide goes on below, after the columns that name the rows.
  auto rest = std::ranges::stable_partition(columns, is_input, [](const Column& one) {
                return one[0];
              }).begin();
  if (rest == columns.begin() && !columns.empty()) ++rest;
  for (auto next = rest; !columns.empty();) {
    std::vector<Column> part(columns.begin(), rest);
    while (next != columns.end() && (std::ssize(part) == rest - columns.begin() ||
                                     width_of(part) + 2 + width_of({next, 1}) <= width))
      part.push_back(*next++);
    text += (text.empty() ? "" : "\n") + lay_out(part);
    if (next == columns.end()) break;
  }
  return text;
}

std::string to_csv(std::span<const Row> rows) {
  std::string text;
  Json flat = blank_of(rows);
  const auto add_line = [&](const auto& column_of) {
    std::vector<std::string> fields;
    for (const auto& item : flat.items()) fields.push_back(column_of(item));
    text += fmt::format("{}\n", fmt::join(fields, ","));
  };
  if (!rows.empty()) add_line([](const auto& item) { return item.key(); });
  for (const Row& row : rows) {
    flat.update(flatten(row));
    add_line([](const auto& item) { return csv_field(std::exchange(item.value(), nullptr)); });
  }
  return text;
}

std::string to_json(const Row& meta, std::span<const Row> rows) {
  Json document{{"meta", flatten(meta)}, {"results", Json::array()}};
  const Json blank = blank_of(rows);
  for (const Row& row : rows) document["results"].emplace_back(blank).update(flatten(row));
  // A file name on the command line need not be UTF-8.
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cavity::program
