#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "cavity/text.hpp"
#include "host/io/table_file.hpp"
#include "host/model/ensemble.hpp"
#include "host/model/parameters.hpp"

namespace cavity {
namespace {

void add_entry(DegreeLaw& law, double degree, double probability, std::string_view source) {
  if (degree != std::floor(degree) || degree < 0 || degree > max_degree) {
    throw InputError(fmt::format("{}: a degree must be an integer from 0 to {}, not {}", source,
                                 max_degree, degree));
  }
  if (probability < 0 || probability > 1) {
    throw InputError(fmt::format("{}: the probability of degree {} must be from 0 to 1, not {}",
                                 source, degree, probability));
  }
  if (!law.emplace(static_cast<int>(degree), probability).second) {
    throw InputError(fmt::format("{}: degree {} is listed twice", source, degree));
  }
}

/// The columns of the degree and of its probability: by name if the header has both, else the
/// first and the second. Names count from the right, since a column of row numbers may have none.
std::pair<std::size_t, std::size_t> find_columns(const Table& table, const TableRow& row) {
  const auto from_right = [&](std::initializer_list<std::string_view> names) {
    return static_cast<std::size_t>(table.header.end() -
                                    std::ranges::find_first_of(table.header, names));
  };
  const std::size_t degree = from_right({"degree", "degrees", "k", "d", "children", "offspring"});
  const std::size_t probability = from_right({"probability", "prob", "p", "p(k)", "fraction"});
  const std::size_t size = row.cells.size();
  const bool named = degree > 0 && probability > 0 && size >= table.header.size() &&
                     size <= table.header.size() + 1 && size == table.rows.front().cells.size();
  if (named) return {size - degree, size - probability};
  if (size == 2) return {0, 1};
  throw InputError(
      fmt::format("{}: a row needs 2 cells, a degree and its probability, not {}. With more, every "
                  "cell must be "
                  "filled, under a header that names 'degree' and 'probability'",
                  row.place, size));
}

}  // namespace

DegreeLaw parse_degree_law(std::string_view text, std::string_view option) {
  DegreeLaw law;
  for (const std::string_view entry : split(text, ",;")) {
    const std::vector<std::string_view> parts = split(entry, ":");
    const std::optional<double> degree = parse_number(parts.front());
    const std::optional<double> probability = parse_number(parts.back());
    if (parts.size() != 2 || !degree || !probability) {
      throw InputError(
          fmt::format("{}: '{}' is neither a file nor a law such as 2:0.5,3:0.5", option, text));
    }
    add_entry(law, *degree, *probability, option);
  }
  check_degree_law(law, option);
  return law;
}

DegreeLaw read_degree_law(const std::filesystem::path& file) {
  DegreeLaw law;
  const Table table = parse_table(read_text(file), file.string());
  for (const TableRow& row : table.rows) {
    const auto [degree, probability] = find_columns(table, row);
    add_entry(law, row.number(degree), row.number(probability), row.place);
  }
  if (law.empty()) {
    throw InputError(fmt::format("{}: no row has a degree and its probability", file.string()));
  }
  check_degree_law(law, file.string());
  return law;
}

}  // namespace cavity
