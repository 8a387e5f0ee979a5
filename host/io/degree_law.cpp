#include <fmt/format.h>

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
  for (const NumberRow& row : read_number_table(file)) {
    const std::string source = fmt::format("{}, line {}", file.string(), row.line);
    if (row.numbers.size() != 2) {
      throw InputError(
          fmt::format("{}: a row needs 2 numbers, a degree and its probability, not {}", source,
                      row.numbers.size()));
    }
    add_entry(law, row.numbers[0], row.numbers[1], source);
  }
  if (law.empty()) {
    throw InputError(fmt::format("{}: no row has a degree and its probability", file.string()));
  }
  check_degree_law(law, file.string());
  return law;
}

}  // namespace cavity
