#include "src/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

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

std::string to_table(std::span<const Row> rows) {
  if (rows.empty()) return "";
  std::vector<std::string> lines(rows.size() + 1);
  const Row widest = columns_of(rows);
  for (std::size_t column = 0; column < widest.size(); ++column) {
    const std::string& name = widest[column].first;
    std::vector<std::string> fields{name};
    for (const Row& row : rows) {
      const auto cell = std::ranges::find(row, name, &Row::value_type::first);
      fields.push_back(cell == row.end() ? "-" : table_field(name, cell->second));
    }
    std::size_t width = 0;
    for (const std::string& field : fields) width = std::max(width, field.size());
    const bool last = column + 1 == widest.size();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += fmt::format("{:<{}}", fields[i], last ? 1 : width + 2);
    }
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string to_csv(std::span<const Row> rows) {
  std::string text;
  Json flat = blank_of(rows);
  const auto add_line = [&](const auto& field_of) {
    std::vector<std::string> fields;
    for (const auto& item : flat.items()) fields.push_back(field_of(item));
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
