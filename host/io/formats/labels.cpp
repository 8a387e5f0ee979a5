// Labels in comments, and files with a value for each vertex.
#include <map>
#include <unordered_set>

#include "host/io/formats/edge_columns.hpp"
#include "host/io/formats/formats.hpp"

namespace cavity {
namespace {

/// A table with a place for every number in a range is worth it up to so many for each in use.
constexpr std::uint64_t sparsest = 16;

void skip_heading(Scanner& scanner, Table& table, const LabelIndex& index, std::size_t vertices,
                  bool in_order) {
  std::size_t lines = 0;
  while (in_order && table.next_row()) ++lines;
  // A line is a row if a cell of it is like those below, even if no vertex has that name.
  const auto is_heading = [&](const Line& line) {
    const std::span below(&line + 1, std::to_address(table.rows.end()));
    const auto is_data = [&](auto cell) { return to_real(cell) || resembles(cell, below); };
    if (below.empty() ||
        (in_order ? lines-- <= vertices : index[line.cells[0]] != LabelIndex::none))
      return false;
    return line.cells[0].empty() ||
           std::ranges::none_of(std::span(line.cells).first(line.cells.size() == 2 ? 2 : 1),
                                is_data);
  };
  for (const Line& line :
       table.take_heading(std::ranges::find_if_not(table.rows, is_heading) - table.rows.begin())) {
    if (line.cells.size() == 2 && names_vertex(line.cells[1]) && line.cells[1].size() > 1)
      scanner.fail("the vertices must come first");
  }
}

/// Calls `take(scanner, vertex, value)` for each row. A single column lists the vertices in order.
template <class Take>
void read_by_vertex(const std::filesystem::path& file, const Instance& instance,
                    const Notice& notice, const Take& take) {
  Scanner scanner(file);
  Table table(scanner, Table::Of::labels);
  if (table.rows.empty()) scanner.fail("no row has a vertex of the instance and its value");
  std::vector<bool> seen(instance.variables());
  const LabelIndex index(instance.labels, seen.size());
  const bool in_order = table.rows.back().cells.size() == 1;
  skip_heading(scanner, table, index, seen.size(), in_order);
  std::size_t count = 0;
  for (scanner.rewind(); table.next_row(); ++count) {
    if (in_order && count == seen.size())
      scanner.fail("there are more values than the {} vertices; is the first a header?", count);
    const std::size_t vertex = in_order ? count : index[table.cells[0]];
    if (vertex == LabelIndex::none)
      scanner.fail("the instance has no vertex '{:.40}'", table.cells[0]);
    if (table.cells.size() != (in_order ? 1 : 2)) scanner.fail("a row is a vertex and its value");
    if (seen[vertex]) scanner.fail("vertex {} is listed twice", table.cells[0]);
    seen[vertex] = true;
    take(scanner, vertex, table.cells.back());
  }
  if (in_order && count < seen.size()) scanner.fail("{} values are missing", seen.size() - count);
  if (in_order) scanner.note("in order, from vertex {}", instance.labels[0]);
  scanner.tell(notice, fmt::format("values for {} of {} vertices", count, seen.size()));
}

}  // namespace

std::vector<std::int64_t> distinct(const std::vector<std::int64_t>& numbers) {
  const auto [low, high] = std::ranges::minmax(numbers);
  const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  std::vector<std::int64_t> sorted;
  if (span >= sparsest * numbers.size()) {
    std::ranges::sort(sorted = numbers);
    return {sorted.begin(), std::ranges::unique(sorted).begin()};
  }
  std::vector<bool> used(span + 1);
  for (const std::int64_t number : numbers) used[number - low] = true;
  for (std::int64_t at = 0; at < std::ssize(used); ++at) {
    if (used[at]) sorted.push_back(low + at);
  }
  return sorted;
}

LabelIndex::LabelIndex(const Labels& labels, std::size_t vertices)
    : low_(labels.first), span_(vertices) {
  for (const std::string& name : labels.names) by_name_.emplace(name, by_name_.size());
  if (labels.numbers.empty()) return;
  low_ = std::ranges::min(labels.numbers);
  const std::uint64_t last = std::ranges::max(labels.numbers) - low_;
  by_offset_.resize(span_ = last < sparsest * vertices ? last + 1 : 0, none);
  for (std::uint32_t v = 0; const std::int64_t number : labels.numbers)
    (span_ > 0 ? by_offset_[number - low_] : by_number_[number]) = v++;
}

std::uint32_t LabelIndex::operator[](std::string_view label) const {
  if (!by_name_.empty()) return by_name_.contains(label) ? by_name_.at(label) : none;
  const std::optional<std::int64_t> number = to_integer(label);
  return number ? (*this)[*number] : none;
}

std::vector<std::int64_t> read_vertex_numbers(const std::filesystem::path& file) {
  std::vector<std::int64_t> numbers;
  // A pipe can be read only once.
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return numbers;
  Scanner scanner(file);
  for (Table table(scanner, Table::Of::labels); table.next_row();) {
    const std::optional<std::int64_t> number = to_integer(table.cells[0]);
    if (number && table.cells.size() == 2) numbers.push_back(*number);
  }
  return numbers.empty() ? numbers : distinct(numbers);
}

std::vector<std::uint32_t> find_vertices(const Instance& instance,
                                         std::span<const std::string> labels) {
  const LabelIndex index(instance.labels, instance.variables());
  std::vector<std::uint32_t> vertices;
  for (const std::string& label : labels) {
    if (vertices.emplace_back(index[label]) == LabelIndex::none)
      throw InputError(fmt::format("the instance has no vertex '{}'", label));
  }
  return vertices;
}

std::vector<double> read_fields(const std::filesystem::path& file, const Instance& instance,
                                const Notice& notice) {
  std::vector<double> fields(instance.variables());
  read_by_vertex(file, instance, notice, [&](const Scanner& scanner, std::size_t v, auto cell) {
    fields[v] = scanner.real(cell, "a field");
    if (!std::isfinite(fields[v])) scanner.fail("a field must be finite");
  });
  return fields;
}

std::vector<int> read_truth(const std::filesystem::path& file, const Instance& instance,
                            const Notice& notice) {
  // Classes are numbered in their own order, numbers before names.
  using Class = std::pair<std::string, std::int64_t>;
  std::map<Class, std::vector<std::size_t>> classes;
  read_by_vertex(file, instance, notice, [&](const Scanner& scanner, std::size_t v, auto cell) {
    const std::optional<std::int64_t> number = to_integer(cell);
    classes[number ? Class("", *number) : Class(cell, 0)].push_back(v);
    if (classes.size() > max_states) scanner.fail("there are more than {} classes", max_states);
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
    for (const std::size_t v : vertices) truth[v] = literal ? static_cast<int>(name.second) : next;
    ++next;
  }
  return truth;
}

void write_truth(const std::filesystem::path& file, const Instance& instance) {
  if (instance.planted.empty()) throw InputError("no states are planted; give sbm or `planted`");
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
  for (std::size_t v = 0; v < vertices; ++v) {
    if (labels[v].find('\n') != std::string::npos)
      throw InputError("only a list of edges or a CSV can hold a label with a line break");
    out.print("{0} label {1} {2}{3}{2}\n", comment, v + 1, labels.names.empty() ? "" : "\"",
              labels[v]);
  }
}

Labels read_label_comments(Scanner& scanner, std::size_t vertices) {
  Labels labels{.first = 1};
  std::unordered_set<std::string_view> used;
  scanner.rewind();
  while (scanner.next_line() && scanner.word().find_first_of("c#%") == 0) {
    const std::string_view key = scanner.word();
    const std::string_view second = scanner.word();
    if (key == "labels" && second == "from") {
      labels.first = to_integer(scanner.word()).value_or(1);
      if (labels.first > INT64_MAX - static_cast<std::int64_t>(vertices - 1))
        scanner.fail("the last label would not fit in 64 bits");
    }
    if (key != "label" || to_integer(second) != std::ssize(labels.names) + 1) continue;
    std::string_view name = trimmed(scanner.rest());
    if (name.size() > 1 && name[0] == '"' && name.back() == '"') name = {&name[1], name.size() - 2};
    if (name.empty() || !used.insert(name).second)
      scanner.fail("each vertex needs a label of its own");
    labels.names.emplace_back(name);
  }
  if (labels.names.size() != vertices) labels.names.clear();
  return labels;
}

}  // namespace cavity
