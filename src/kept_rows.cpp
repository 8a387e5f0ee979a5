#include "src/kept_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace cavity::program {
namespace {

using Json = nlohmann::ordered_json;

/// An estimate is a list of its value and error, or an empty one.
Json to_json(const Cell& cell) {
  const auto convert = []<class Value>(const Value& value) -> Json {
    if constexpr (std::is_same_v<Value, std::optional<Estimate>>) {
      return value ? Json::array({value->value, value->error}) : Json::array();
    } else if constexpr (std::is_same_v<Value, std::monostate>) {
      return nullptr;
    } else {
      return value;
    }
  };
  return std::visit(convert, cell);
}

Cell to_cell(const Json& value) {
  if (value.is_array()) {
    const auto number = [&](int i) { return value[i].is_number() ? value[i].get<double>() : NAN; };
    return value.empty() ? std::nullopt : std::optional(Estimate{number(0), number(1)});
  }
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_float()) return value.get<double>();
  if (value.is_number_unsigned() && value.get<std::uint64_t>() > INT64_MAX)
    return value.get<std::uint64_t>();
  if (value.is_number()) return value.get<std::int64_t>();
  return value.is_string() ? Cell(value.get<std::string>()) : Cell();
}

/// Columns `x` and `x_err`, as they are printed, make one estimate again.
std::vector<Row> to_rows(const Json& objects) {
  std::vector<Row> rows;
  for (const Json& object : objects) {
    Row& row = rows.emplace_back();
    for (const auto& [name, value] : object.items()) {
      if (row.empty() || name != row.back().first + "_err") {
        row.emplace_back(name, to_cell(value));
      } else {
        const Json& mean = object[row.back().first];
        row.back().second = to_cell(mean.is_null() ? Json::array() : Json::array({mean, value}));
      }
    }
  }
  return rows;
}

/// As the program writes it: a text is quoted only if it must be, and has no line break.
Json parse_csv(std::istream& in) {
  Json objects = Json::array();
  std::vector<std::string> names;
  for (std::string line; std::getline(in, line);) {
    std::vector<std::string> fields(1);
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
      quoted = quoted != (line[i] == '"');
      if (line[i] == ',' && !quoted) {
        fields.emplace_back();
      } else if (line[i] != '"' || (quoted && i > 0 && line[i - 1] == '"')) {
        fields.back() += line[i];
      }
    }
    if (names.empty()) {
      names = fields;
      continue;
    }
    Json& object = objects.emplace_back();
    for (std::size_t i = 0; i < std::min(names.size(), fields.size()); ++i) {
      const Json value = Json::parse(fields[i].empty() ? "null" : fields[i], nullptr, false);
      object[names[i]] = value.is_discarded() ? Json(fields[i]) : value;
    }
  }
  return std::ranges::count(names, "status") > 0 ? objects : Json::array();
}

/// The columns are taken in the order of their names, so that a later version may move them.
std::uint64_t key_of(const Row& point) {
  nlohmann::json columns;
  for (const auto& [name, cell] : point) columns[name] = to_json(cell);
  return fingerprint_of("rows of " + columns.dump());
}

}  // namespace

bool is_interrupted(const Row& row) {
  return std::ranges::count(row, Row::value_type("status", to_string(Status::interrupted))) > 0;
}

std::vector<Row> take_rows_of(const Row& point, std::span<const Row>& rows) {
  const auto belongs = [&](const Row& row) {
    return std::ranges::all_of(point, [&](const Row::value_type& column) {
      const auto found = std::ranges::find(row, column.first, &Row::value_type::first);
      return found == row.end() || *found == column;
    });
  };
  std::vector<Row> own(rows.begin(), std::ranges::find_if_not(rows, belongs));
  rows = rows.subspan(own.size());
  return own;
}

std::optional<std::vector<Row>> find_rows(const Checkpoint& checkpoint, const Row& point) {
  const std::optional<std::string> bytes = checkpoint.find(key_of(point));
  return bytes ? std::optional(to_rows(Json::from_cbor(*bytes))) : std::nullopt;
}

void keep_rows(Checkpoint& checkpoint, const Row& point, std::span<const Row> rows) {
  if (rows.empty() || std::ranges::any_of(rows, is_interrupted)) return;
  Json objects = Json::array();
  for (const Row& row : rows) {
    Json& object = objects.emplace_back();
    for (const auto& [name, cell] : row) object[name] = to_json(cell);
  }
  std::string bytes;
  Json::to_cbor(objects, bytes);
  checkpoint.add(key_of(point), bytes);
}

void adopt_rows(const Arguments& arguments, std::span<const Row> points,
                const std::filesystem::path& output) {
  Checkpoint& checkpoint = *arguments.checkpoint;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored) || !checkpoint.find(fingerprint(output)))
    return;
  for (const char* option :
       {"--graph", "--factors", "--fields", "--truth", "--matrix", "--affinity"}) {
    if (!arguments.text(option)) continue;
    const auto copy =
        std::filesystem::path(arguments.text("--checkpoint").value_or("")) / "rows-of-0.1.0";
    std::filesystem::copy_file(output, copy, std::filesystem::copy_options::overwrite_existing);
    if (const Notice notice = arguments.notice())
      notice(fmt::format(
          "cavity 0.1.0 may have misread {}, so its rows are computed again. They are kept in {}",
          option, copy.string()));
    return;
  }
  std::ifstream in(output);
  const std::vector<Row> all =
      to_rows(in.peek() == '{' ? Json::parse(in).at("results") : parse_csv(in));
  std::span<const Row> rows = all;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::vector<Row> own = take_rows_of(points[i], rows);
    // A row of `rs` that was never begun did not name its start.
    if (own.empty() && !rows.empty() && is_interrupted(rows[0])) rows = rows.subspan(1);
    // The rows of a point that was given twice in a row cannot be told apart.
    const bool twice = i + 1 < points.size() && points[i] == points[i + 1];
    if (!twice && !find_rows(checkpoint, points[i])) keep_rows(checkpoint, points[i], own);
  }
}

}  // namespace cavity::program
