// A mixture of kernels in TOML: a [[kernel]] table for each, with a `weight` and its `rows`.
// toml++ asserts that a key follows '[', where a malformed file has none. Under NDEBUG it would
// hand that claim to the optimizer, and otherwise abort on it.
#undef NDEBUG
#define TOML_ASSERT(claim) static_cast<void>(0)
#include <toml++/toml.h>

#include "host/io/formats/scanner.hpp"
#include "host/io/text.hpp"
#include "host/numerics/markov/tables.hpp"

namespace cavity {
namespace {

std::string place_of(const toml::source_region& source) {
  return fmt::format("{}, line {}", source.path ? *source.path : "", source.begin.line);
}

[[noreturn]] void refuse(const toml::node& node, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", place_of(node.source()), cause));
}

double number(const toml::node& node) {
  if (!node.is_number()) refuse(node, "a number is needed here");
  return node.value_or(0.0);
}

/// A row may be nested by child, as NumPy's tolist() gives it.
void flatten(const toml::node& node, std::size_t states, bool nested, std::vector<double>& row) {
  const toml::array* array = node.as_array();
  if (array == nullptr) row.push_back(number(node));
  if (array == nullptr) return;
  if (nested && array->size() != states)
    refuse(node, fmt::format("an inner list has {} entries, for {} states", array->size(), states));
  for (const toml::node& item : *array) flatten(item, states, true, row);
}

Matrix read_rows(const toml::node& node) {
  const toml::array* rows = node.as_array();
  if (rows == nullptr) refuse(node, "rows must be a list with a list for each parent state");
  Matrix matrix;
  std::vector<std::string> places;
  for (const toml::node& row : *rows) {
    if (!row.is_array()) refuse(row, "rows must have a list for each parent state");
    flatten(row, rows->size(), false, matrix.emplace_back());
    places.push_back(place_of(row.source()));
  }
  return checked_kernel(matrix, place_of(node.source()), places);
}

Kernel read_kernel(const toml::node& node, bool alone) {
  if (!node.is_table()) refuse(node, "each kernel must be a [[kernel]] table");
  std::optional<double> weight;
  Matrix rows;
  for (const auto& [key, value] : *node.as_table()) {
    const std::string name = lower_case(key.str());
    if (name == "weight" && !weight) {
      weight = number(value);
    } else if (name == "rows" && rows.empty()) {
      rows = read_rows(value);
    } else if (name != "name") {
      refuse(value, "a kernel has a weight, rows and a name, each once, and no '" + name + "'");
    }
  }
  if (rows.empty()) refuse(node, "the kernel has no rows");
  if (!weight && !alone) refuse(node, "the kernel needs a weight, since there are several");
  return {weight.value_or(1), rows};
}

}  // namespace

std::vector<Kernel> read_kernels(const std::filesystem::path& file) try {
  // Only comments and names, which are not used, may go beyond ASCII. Elsewhere, toml++ 3.3 takes
  // some such letters for impossible.
  std::string text = read_text(file);
  std::ranges::replace_if(text, [](unsigned char letter) { return letter > 127; }, '?');
  const toml::table document = toml::parse(text, file.string());
  std::vector<Kernel> kernels;
  for (const auto& [key, value] : document) {
    if (lower_case(key.str()) == "title" && !value.is_array()) continue;
    const toml::array* list = lower_case(key.str()) == "kernel" ? value.as_array() : nullptr;
    if (list == nullptr) refuse(value, fmt::format("'{}' is not a [[kernel]] table", key.str()));
    for (const toml::node& node : *list) kernels.push_back(read_kernel(node, list->size() == 1));
  }
  if (kernels.empty()) throw InputError(fmt::format("{}: there is no [[kernel]]", file.string()));
  return kernels;
} catch (const toml::parse_error& error) {
  throw InputError(place_of(error.source()) + ": this is not TOML: " + error.what());
}

}  // namespace cavity
