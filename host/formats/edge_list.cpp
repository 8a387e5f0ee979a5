// Lists of edges under any labels: SNAP, NetworkX, CSV.
#include <algorithm>
#include <unordered_map>

#include "host/formats/dialect.hpp"
#include "host/formats/formats.hpp"
#include "host/graph/structure.hpp"

namespace cavity {
namespace {

class EdgeReader {
 public:
  EdgeReader(Scanner& scanner, FileFormat format)
      : scanner_(scanner),
        cells_(scanner),
        dialect_(find_dialect(scanner, cells_, format != FileFormat::edges)) {}

  /// A first line of two numbers above lines of three is Gset's header.
  bool starts_as_gset() {
    std::vector<std::size_t> sizes;
    while (sizes.size() < 2 && scanner_.next_line()) {
      if (scanner_.line_number() >= dialect_.first_line)
        sizes.push_back(cells_.split(scanner_.rest()).size());
    }
    scanner_.rewind();
    return dialect_.numbered && cells_.by_blanks() && sizes == std::vector<std::size_t>{2, 3};
  }

  Instance read(bool may_have_header) {
    std::optional<std::int64_t> announced;
    ends_.reserve(2 * scanner_.lines());
    while (scanner_.next_raw_line()) {
      const std::string_view line = scanner_.rest();
      if (line.front() != '#' && line.front() != '%') {
        if (scanner_.line_number() >= dialect_.first_line) add_edge(line);
      } else if (line.starts_with(count_comment)) {
        const std::string_view count = split(line.substr(count_comment.size()), ",;\t").front();
        announced = scanner_.integer(count, "the number of edges", 0, max_vertices);
      } else if (line.starts_with(isolated_comment)) {
        for (const std::string_view label : cells_.split(line.substr(isolated_comment.size())))
          isolated_.push_back(id_of(label));
      } else if (scanner_.line_number() > dialect_.header_line) {
        refuse_possible_edge(line);
      }
    }
    if (announced) scanner_.check_count(ends_.size() / 2, *announced, "edges");
    if (ends_.empty() && isolated_.empty()) scanner_.fail("there is no edge in the file");
    if (may_have_header && !announced) refuse_possible_header();
    Instance instance;
    instance.structure = to_graph(instance.labels);
    return instance;
  }

 private:
  std::int64_t id_of(std::string_view label) {
    if (dialect_.numbered && is_padded(label))
      scanner_.fail(fmt::format("'{}' is a name in a list of numbers; quote it, or drop its zeros",
                                label.substr(0, 40)));
    if (dialect_.numbered)
      return scanner_.integer(label, "a vertex, in a list of numbered ones,", INT64_MIN, INT64_MAX);
    if (label.empty()) scanner_.fail("a vertex has no label");
    const auto [entry, added] = ids_.try_emplace(label, std::ssize(names_));
    if (added) names_.emplace_back(label);
    return entry->second;
  }

  [[nodiscard]] double weight_in(std::string_view cell) const {
    if (!cell.starts_with('{')) return scanner_.real(cell, "a weight");
    const std::size_t key = std::min(cell.find("'weight'"), cell.find("\"weight\""));
    if (cell.find('}') == std::string_view::npos) scanner_.fail("the line ends before its '}'");
    if (key == std::string_view::npos) return 1;
    cell = cell.substr(cell.find(':', key) + 1);
    cell = cell.substr(0, cell.find_first_of(",})"));
    cell.remove_prefix(cell.find('(') + 1);  // as in np.float64(0.5)
    return scanner_.real(take_word(cell), "a weight");
  }

  void add_edge(std::string_view line) {
    const std::vector<std::string_view>& cells = cells_.split(line);
    if (cells.empty()) return;
    if (cells.size() <= dialect_.ends[1]) {
      const bool empty_target = !cells_.by_blanks() && cells.size() == dialect_.ends[1] &&
                                line.find_first_of(",;\t|") != std::string_view::npos;
      if (!empty_target) scanner_.fail("an edge needs two vertices");
      isolated_.push_back(id_of(cells[dialect_.ends[0]]));
      return;
    }
    const bool has_weight = dialect_.weight < cells.size();
    if (!ends_.empty() && has_weight == weights_.empty()) {
      scanner_.fail(has_weight ? "this edge has a weight, and the first has none"
                               : "this edge has no weight, and the first has one");
    }
    for (const std::size_t end : dialect_.ends) ends_.push_back(id_of(cells[end]));
    if (!has_weight) return;
    weights_.push_back(weight_in(cells[dialect_.weight]));
    dictionaries_ = cells[dialect_.weight].starts_with('{');
  }

  /// Programs that write CSV do not quote a label such as #tag.
  void refuse_possible_edge(std::string_view comment) {
    if (dialect_.numbered || cells_.by_blanks() || comment.size() < 2 || is_blank(comment[1]))
      return;
    if (comment.find_first_of(",;\t|") == std::string_view::npos) return;
    scanner_.fail(
        "this could be a comment or an edge. Quote the label, or put a blank after the sign");
  }

  void refuse_possible_header() {
    if (!dialect_.numbered || !cells_.by_blanks() || !weights_.empty() || ends_.size() < 4) return;
    const std::int64_t largest = *std::max_element(ends_.begin() + 2, ends_.end());
    if (ends_[1] != std::ssize(ends_) / 2 - 1 || largest > ends_[0]) return;
    scanner_.rewind();
    scanner_.next_line();
    scanner_.fail(
        "this could be an edge, or the numbers of vertices and edges. Give --file-format edges or "
        "gset");
  }

  /// Numbers keep their order, and names that of their first use.
  Graph to_graph(Labels& labels) {
    const std::size_t sockets = ends_.size();
    ends_.insert(ends_.end(), isolated_.begin(), isolated_.end());
    const auto [low, high] = std::ranges::minmax(ends_);
    const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    std::vector<std::int64_t> numbers;
    std::vector<std::uint32_t> index;
    if (span < 8 * ends_.size()) {
      std::vector<bool> used(span + 1);
      for (const std::int64_t id : ends_) used[id - low] = true;
      index.resize(span + 1);
      for (std::size_t at = 0; at <= span; ++at) {
        index[at] = static_cast<std::uint32_t>(numbers.size());
        if (used[at]) numbers.push_back(low + static_cast<std::int64_t>(at));
      }
    } else {
      numbers = ends_;
      std::ranges::sort(numbers);
      numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    }
    check_size(static_cast<double>(numbers.size()), static_cast<double>(sockets), scanner_.place());
    const bool gapless = numbers.size() == span + 1;
    Graph graph{numbers.size(), std::vector<Edge>(sockets / 2), std::move(weights_)};
    for (std::size_t i = 0; i < sockets; ++i) {
      std::uint32_t& end = graph.edges[i / 2][i % 2];
      if (index.empty()) {
        end = static_cast<std::uint32_t>(std::ranges::lower_bound(numbers, ends_[i]) -
                                         numbers.begin());
      } else {
        end = gapless ? static_cast<std::uint32_t>(ends_[i] - low) : index[ends_[i] - low];
      }
    }
    if (dictionaries_ && std::ranges::count(graph.weights, 1.0) == std::ssize(graph.weights))
      graph.weights.clear();
    labels = {low, gapless ? std::vector<std::int64_t>() : std::move(numbers), std::move(names_)};
    return graph;
  }

  Scanner& scanner_;
  Cells cells_;
  Dialect dialect_;
  std::vector<std::int64_t> ends_;
  std::vector<std::int64_t> isolated_;
  std::vector<double> weights_;
  bool dictionaries_ = false;
  std::unordered_map<std::string_view, std::int64_t> ids_;
  std::vector<std::string> names_;
};

std::vector<std::uint32_t> isolated_vertices(const Graph& graph) {
  std::vector<bool> used(graph.vertices);
  for (const auto& [u, v] : graph.edges) used[u] = used[v] = true;
  std::vector<std::uint32_t> isolated;
  for (std::uint32_t v = 0; v < graph.vertices; ++v) {
    if (!used[v]) isolated.push_back(v);
  }
  return isolated;
}

/// Quotes tell the reader that these are names, although some look like numbers.
bool needs_quotes(const Labels& labels) {
  return std::ranges::any_of(
             labels.names, [](const std::string& name) { return to_integer(name).has_value(); }) &&
         !std::ranges::all_of(labels.names, is_plain_integer);
}

void write_edges(Output& out, const Graph& graph, const Labels& labels, char separator,
                 bool quote) {
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    const auto [u, v] = graph.edges[e];
    if (labels.names.empty()) {
      out.print("{}{}{}", labels[u], separator, labels[v]);
    } else {
      out.print("{}{}{}", csv_text(labels[u], quote), separator, csv_text(labels[v], quote));
    }
    if (!graph.weights.empty()) out.print("{}{}", separator, graph.weights[e]);
    out.print("\n");
  }
}

}  // namespace

Instance read_edge_list(Scanner& scanner, FileFormat format) {
  EdgeReader reader(scanner, format);
  const bool open = format == FileFormat::automatic;
  return open && reader.starts_as_gset() ? read_gset(scanner) : reader.read(open);
}

void write_edge_list(Output& out, const Graph& graph, const Labels& labels) {
  out.print("{}{}\n", count_comment, graph.edges.size());
  for (const std::uint32_t v : isolated_vertices(graph))
    out.print("{}{}\n", isolated_comment, csv_text(labels[v], !labels.names.empty()));
  write_edges(out, graph, labels, '\t', needs_quotes(labels));
}

void write_csv(Output& out, const Graph& graph, const Labels& labels) {
  out.print("source,target{}\n", graph.weights.empty() ? "" : ",weight");
  const bool quote = needs_quotes(labels);
  write_edges(out, graph, labels, ',', quote);
  for (const std::uint32_t v : isolated_vertices(graph))
    out.print("{},{}\n", csv_text(labels[v], quote), graph.weights.empty() ? "" : ",");
}

}  // namespace cavity
