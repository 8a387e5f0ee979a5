// Labels in comments, and files with a value for each vertex.
#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "host/formats/cells.hpp"
#include "host/formats/formats.hpp"
#include "host/graph/structure.hpp"

namespace cavity {
namespace {

class LabelIndex {
 public:
  explicit LabelIndex(const Instance& instance)
      : labels_(instance.labels), count_(instance.variables()) {
    for (const std::string& name : labels_.names) names_.emplace(name, names_.size());
    for (const std::int64_t number : labels_.numbers) numbers_.emplace(number, numbers_.size());
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view label) const {
    const auto in = [](const auto& map, const auto& key) {
      const auto found = map.find(key);
      return found == map.end() ? std::nullopt : std::optional(found->second);
    };
    if (!names_.empty()) return in(names_, label);
    const std::optional<std::int64_t> number = to_integer(label);
    if (!number) return std::nullopt;
    if (!numbers_.empty()) return in(numbers_, *number);
    const std::uint64_t index =
        static_cast<std::uint64_t>(*number) - static_cast<std::uint64_t>(labels_.first);
    return index < count_ ? std::optional<std::uint32_t>(index) : std::nullopt;
  }

 private:
  const Labels& labels_;
  std::size_t count_;
  std::unordered_map<std::string_view, std::uint32_t> names_;
  std::unordered_map<std::int64_t, std::uint32_t> numbers_;
};

/// A name with a number beside it is data, even if no vertex has that name.
bool is_heading(const std::vector<std::string_view>& cells) {
  return cells[0].empty() || (!to_integer(cells[0]) && (cells.size() != 2 || !to_real(cells[1])));
}

/// Calls `take(scanner, vertex, value)` for each row. A single column lists the vertices in order.
template <class Take>
void read_by_vertex(const std::filesystem::path& file, const Instance& instance, const Take& take) {
  Scanner scanner(file);
  Cells splitter(scanner);
  const LabelIndex index(instance);
  std::size_t lines = 0;
  std::size_t single = 0;
  for (; scanner.next_line(); ++lines) single += splitter.split(scanner.rest()).size() == 1 ? 1 : 0;
  scanner.rewind();
  std::vector<bool> seen(instance.variables());
  std::size_t rows = 0;
  for (std::size_t line = 0; scanner.next_line(); ++line) {
    const std::vector<std::string_view>& cells = splitter.split(scanner.rest());
    if (single == lines) {
      // One line more than there are vertices is a header.
      if (lines != seen.size() + 1)
        scanner.check_count(lines, seen.size(), "values, for the instance's vertices");
      if (line + seen.size() >= lines) take(scanner, rows++, cells[0]);
      continue;
    }
    const std::optional<std::uint32_t> vertex = cells.empty() ? std::nullopt : index.find(cells[0]);
    if (cells.empty() || (!vertex && rows == 0 && line < 5 && is_heading(cells))) continue;
    if (!vertex)
      scanner.fail(fmt::format("the instance has no vertex '{}'", cells[0].substr(0, 40)));
    if (cells.size() != 2) scanner.fail("a row needs a vertex and its value, and nothing else");
    if (seen[*vertex]) scanner.fail(fmt::format("vertex {} is listed twice", cells[0]));
    seen[*vertex] = true;
    ++rows;
    take(scanner, *vertex, cells[1]);
  }
  if (rows == 0) scanner.fail("no row has a vertex of the instance and its value");
}

}  // namespace

std::vector<std::uint32_t> find_vertices(const Instance& instance,
                                         std::span<const std::string> labels) {
  const LabelIndex index(instance);
  std::vector<std::uint32_t> vertices;
  for (const std::string& label : labels) {
    const std::optional<std::uint32_t> vertex = index.find(label);
    if (!vertex) throw InputError(fmt::format("the instance has no vertex '{}'", label));
    vertices.push_back(*vertex);
  }
  return vertices;
}

std::vector<double> read_fields(const std::filesystem::path& file, const Instance& instance) {
  std::vector<double> fields(instance.variables());
  read_by_vertex(file, instance,
                 [&](const Scanner& scanner, std::size_t vertex, std::string_view word) {
                   fields[vertex] = scanner.real(word, "a field");
                   if (!std::isfinite(fields[vertex])) scanner.fail("a field must be finite");
                 });
  return fields;
}

std::vector<int> read_truth(const std::filesystem::path& file, const Instance& instance) {
  // Classes are numbered in their own order, numbers before names.
  using Class = std::pair<std::string, std::int64_t>;
  std::map<Class, std::vector<std::size_t>> classes;
  read_by_vertex(file, instance,
                 [&](const Scanner& scanner, std::size_t vertex, std::string_view word) {
                   const std::optional<std::int64_t> number = to_integer(word);
                   classes[number ? Class("", *number) : Class(word, 0)].push_back(vertex);
                   if (classes.size() > max_states)
                     scanner.fail(fmt::format("there are more than {} classes", max_states));
                 });
  const auto is_state = [](const auto& entry) {
    return entry.first.first.empty() && entry.first.second >= 0 && entry.first.second < max_states;
  };
  // Numbers are taken as the states themselves in a factor graph, or if they start at 0.
  const bool literal = std::ranges::all_of(classes, is_state) &&
                       (instance.factors() != nullptr || classes.begin()->first.second == 0);
  std::vector<int> truth(instance.variables(), -1);
  int next = 0;
  for (const auto& [name, vertices] : classes) {
    for (const std::size_t vertex : vertices)
      truth[vertex] = literal ? static_cast<int>(name.second) : next;
    ++next;
  }
  return truth;
}

void write_truth(const std::filesystem::path& file, const Instance& instance) {
  if (instance.planted.empty())
    throw InputError("the instance has no planted states; give sbm or --planted");
  write_states(file, instance, instance.planted);
}

void write_states(const std::filesystem::path& file, const Instance& instance,
                  std::span<const int> states) {
  write_text(file, [&](Output& out) {
    out.print("variable,state\n");
    for (std::size_t v = 0; v < states.size(); ++v)
      out.print("{},{}\n", csv_text(instance.labels[v]), states[v]);
  });
}

void write_label_comments(Output& out, char comment, const Labels& labels, std::size_t vertices) {
  if (labels.names.empty() && labels.numbers.empty()) {
    if (labels.first != 1) out.print("{} labels from {}\n", comment, labels.first);
    return;
  }
  for (std::size_t v = 0; v < vertices; ++v)
    out.print(fmt::runtime(labels.names.empty() ? "{} label {} {}\n" : "{} label {} \"{}\"\n"),
              comment, v + 1, labels[v]);
}

Labels read_label_comments(Scanner& scanner, std::size_t vertices) {
  Labels labels{.first = 1};
  std::unordered_set<std::string_view> used;
  scanner.rewind();
  while (scanner.next_raw_line() && scanner.word().find_first_of("c#%") == 0) {
    const std::string_view key = scanner.word();
    const std::string_view second = scanner.word();
    if (key == "labels" && second == "from") {
      labels.first = to_integer(scanner.word()).value_or(1);
      if (labels.first > INT64_MAX - static_cast<std::int64_t>(vertices - 1))
        scanner.fail("the last label would not fit in 64 bits");
    }
    if (key != "label" || to_integer(second) != std::ssize(labels.names) + 1) continue;
    std::string_view name = scanner.rest();
    while (!name.empty() && is_blank(name.front())) name.remove_prefix(1);
    while (!name.empty() && is_blank(name.back())) name.remove_suffix(1);
    if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
      name = name.substr(1, name.size() - 2);
    if (name.empty() || !used.insert(name).second)
      scanner.fail("each vertex needs a label of its own");
    labels.names.emplace_back(name);
  }
  if (labels.names.size() != vertices) labels.names.clear();
  return labels;
}

}  // namespace cavity
