#include "host/io/formats/degree_law.hpp"
#include "host/io/formats/table.hpp"
#include "host/io/text.hpp"

namespace cavity {
namespace {

/// Three times 0.333 is a law that was rounded. Three times 0.33 may be a mistake.
constexpr double rounding_allowance = 1.001e-3;

void add_entry(DegreeLaw& law, double degree, double share, std::string_view source) {
  const auto refuse = [&](auto cause) { throw InputError(fmt::format("{}: {}", source, cause)); };
  if (degree != std::floor(degree) || degree < 0 || degree > max_degree)
    refuse(fmt::format("a degree must be an integer from 0 to {}, not {}", max_degree, degree));
  if (share < 0 || share > 1) refuse(fmt::format("a probability cannot be {}", share));
  if (!law.emplace(degree, share).second) refuse(fmt::format("degree {} is listed twice", degree));
}

}  // namespace

double total(const DegreeLaw& law) {
  double sum = 0;
  for (const auto& [degree, probability] : law) sum += probability;
  return sum;
}

void check_degree_law(const DegreeLaw& law, std::string_view source) {
  for (const auto& [degree, probability] : law) {
    if (degree < 0 || degree > max_degree) {
      throw InputError(
          fmt::format("{}: a degree must be from 0 to {}, not {}", source, max_degree, degree));
    }
    if (std::isnan(probability) || probability < 0) {
      throw InputError(fmt::format("{}: the probability of degree {} must be from 0 to 1, not {}",
                                   source, degree, probability));
    }
  }
  if (std::abs(total(law) - 1) > rounding_allowance) {
    throw InputError(
        fmt::format("{}: the probabilities sum to {:g}; they must sum to 1", source, total(law)));
  }
}

DegreeLaw parse_degree_law(std::string_view text, std::string_view option) {
  DegreeLaw law;
  for (const std::string_view entry : split(text, ",;")) {
    const std::vector<std::string_view> parts = split(entry, ":");
    const std::optional<double> degree = parse_number(parts.front());
    const std::optional<double> probability = parse_number(parts.back());
    if (parts.size() != 2 || !degree || !probability)
      throw InputError(fmt::format("{}: '{}' is no file or law like 2:0.5,3:0.5", option, text));
    add_entry(law, *degree, *probability, option);
  }
  check_degree_law(law, option);
  return law;
}

DegreeLaw read_degree_law(const std::filesystem::path& file, const Notice& notice) {
  Scanner scanner(file, read_text(file));
  Table table(scanner, Table::Of::numbers);
  const std::span<const Line> heading = table.take_heading();
  const Cells header = heading.empty() ? Cells() : heading.back().cells;
  // Names count from the right, since a column of row numbers may have none.
  const auto from_right = [&](const Cells& names) {
    return header.end() - std::ranges::find_first_of(header, names, {}, lower_case);
  };
  const auto degree = from_right({"degree", "degrees", "k", "d", "children", "offspring"});
  const auto share = from_right({"probability", "prob", "p", "p(k)", "fraction"});
  DegreeLaw law;
  for (const auto& [line, cells, quoted] : table.rows) {
    scanner.line = line;
    const bool named = degree > 0 && share > 0 && cells.size() - header.size() <= 1 &&
                       cells.size() == table.rows[0].cells.size();
    if (!named && cells.size() != 2)
      scanner.fail("a row needs 2 cells, or else full columns named 'degree' and 'probability'");
    add_entry(law, number(scanner, *(cells.end() - (named ? degree : 2))),
              number(scanner, *(cells.end() - (named ? share : 1))), scanner.place());
  }
  if (law.empty()) scanner.fail("no row has a degree and its probability");
  if (table.rows[0].cells.size() > 2) scanner.note("no other column is used");
  check_degree_law(law, file.string());
  scanner.tell(notice, fmt::format("the probabilities of {} degrees", law.size()));
  return law;
}

}  // namespace cavity
