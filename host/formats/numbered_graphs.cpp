// Graph formats with a header and vertices numbered from 1: Gset, DIMACS and Matrix Market.
#include <algorithm>

#include "host/formats/formats.hpp"

namespace cavity {
namespace {

std::uint32_t read_vertex(Scanner& scanner, std::size_t vertices) {
  return static_cast<std::uint32_t>(
      scanner.integer(scanner.word(), "a vertex", 1, static_cast<std::int64_t>(vertices)) - 1);
}

/// The rest of the line: two vertices, and a weight if the first edge had one.
void read_edge(Scanner& scanner, Graph& graph) {
  const Edge edge{read_vertex(scanner, graph.vertices), read_vertex(scanner, graph.vertices)};
  std::string_view weight = scanner.word();
  if (weight.find_first_of("#c%") == 0) weight = {};
  if (graph.edges.empty() ? !weight.empty() : !graph.weights.empty()) {
    graph.weights.push_back(scanner.real(weight, "the weight"));
  } else if (!weight.empty()) {
    scanner.fail("this edge has a weight, and the first has none");
  }
  graph.edges.push_back(edge);
}

std::size_t read_edge_count(Scanner& scanner) {
  return scanner.integer(scanner.word(), "the number of edges", 0, max_vertices);
}

Instance with_labels(Scanner& scanner, Graph graph) {
  Labels labels = read_label_comments(scanner, graph.vertices);
  return {std::move(graph), std::move(labels)};
}

void write_edges(Output& out, const Graph& graph, std::string_view prefix, bool always_weighted) {
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    out.print("{}{} {}", prefix, graph.edges[e][0] + 1, graph.edges[e][1] + 1);
    if (always_weighted || !graph.weights.empty())
      out.print(" {}", graph.weights.empty() ? 1 : graph.weights[e]);
    out.print("\n");
  }
}

struct Banner {
  bool dense;
  bool pattern;
  bool general;
  bool skew;
};

Banner read_banner(Scanner& scanner) {
  scanner.next_raw_line();
  std::array<std::string, 5> words;
  for (std::string& word : words) word = lower_case(scanner.word());
  const auto& [mark, object, layout, field, symmetry] = words;
  if (field == "complex") scanner.fail("a complex matrix has no weights that a graph could take");
  const bool known =
      (layout == "coordinate" || layout == "array") &&
      (field == "real" || field == "double" || field == "integer" || field == "pattern") &&
      (symmetry == "general" || symmetry == "symmetric" || symmetry == "skew-symmetric" ||
       symmetry == "hermitian");
  if (mark != "%%matrixmarket" || object != "matrix" || !known) {
    scanner.fail("the first line must be like '%%MatrixMarket matrix coordinate real symmetric'");
  }
  return {layout == "array", field == "pattern", symmetry == "general",
          symmetry == "skew-symmetric"};
}

/// Column by column, and only on or below the diagonal if there is a symmetry. A 0 is no edge.
void read_dense(Scanner& scanner, const Banner& banner, std::size_t rows, std::size_t columns,
                Graph& graph) {
  for (std::uint32_t column = 0; column < columns; ++column) {
    for (std::uint32_t row = banner.general ? 0 : column + (banner.skew ? 1 : 0); row < rows;
         ++row) {
      const double weight = scanner.real(scanner.next_word(), "an entry");
      if (weight == 0) continue;
      graph.edges.push_back({row, column});
      graph.weights.push_back(weight);
    }
  }
  if (!scanner.at_end()) scanner.fail("there are more entries than the matrix has");
}

}  // namespace

Instance read_gset(Scanner& scanner) {
  scanner.set_comments("#%");
  while (scanner.next_line() && scanner.rest().find_first_of("0123456789") != 0) {
  }
  Graph graph{scanner.vertex_count(scanner.word())};
  const std::size_t announced = read_edge_count(scanner);
  while (scanner.next_line()) read_edge(scanner, graph);
  scanner.check_count(graph.edges.size(), announced, "edges");
  return with_labels(scanner, std::move(graph));
}

Instance read_dimacs(Scanner& scanner) {
  scanner.set_comments("cC#%");
  scanner.next_line();
  if (lower_case(scanner.word()) != "p") scanner.fail("the header must be like 'p edge 11 20'");
  scanner.word();
  Graph graph{scanner.vertex_count(scanner.word())};
  const std::size_t announced = read_edge_count(scanner);
  while (scanner.next_line()) {
    const std::string_view kind = scanner.word();
    if (kind == "e" || kind == "E" || kind == "a") {
      read_edge(scanner, graph);
    } else if (kind == "n" || kind == "N") {
      graph.vertex_weights.resize(graph.vertices, 1);
      const std::uint32_t vertex = read_vertex(scanner, graph.vertices);
      graph.vertex_weights[vertex] = scanner.real(scanner.word(), "the weight");
    } else if (kind != "d" && kind != "v" && kind != "x") {
      scanner.fail(fmt::format("a line must start with c, e or n, not '{}'", kind.substr(0, 40)));
    }
  }
  // Some published files count each edge twice and list it once, and some do the opposite.
  const std::size_t found = graph.edges.size();
  if (2 * found != announced && found != 2 * announced)
    scanner.check_count(found, announced, "edges");
  return with_labels(scanner, std::move(graph));
}

Instance read_matrix_market(Scanner& scanner) {
  const Banner banner = read_banner(scanner);
  scanner.set_comments("%");
  scanner.next_line();
  const std::size_t rows = scanner.vertex_count(scanner.word());
  const std::size_t columns = scanner.vertex_count(scanner.word());
  if (rows != columns && !banner.general) scanner.fail("a matrix with a symmetry must be square");
  Graph graph{rows};
  if (banner.dense) {
    read_dense(scanner, banner, rows, columns, graph);
  } else {
    const std::size_t announced = read_edge_count(scanner);
    while (scanner.next_line()) {
      graph.edges.push_back({read_vertex(scanner, rows), read_vertex(scanner, columns)});
      if (!banner.pattern) graph.weights.push_back(scanner.real(scanner.word(), "the entry"));
    }
    scanner.check_count(graph.edges.size(), announced, "entries");
  }
  if (rows == columns) {
    Instance instance = with_labels(scanner, std::move(graph));
    // The entry that is implied has the other sign.
    if (banner.skew) instance.listing.conflicts = std::ssize(instance.graph()->edges);
    return instance;
  }
  Labels labels;
  for (std::size_t i = 0; i < rows + columns; ++i) {
    labels.names.push_back(i < rows ? fmt::format("r{}", i + 1) : fmt::format("c{}", i - rows + 1));
  }
  graph.vertices = rows + columns;
  for (Edge& edge : graph.edges) edge[1] += rows;
  return {std::move(graph), std::move(labels)};
}

void write_gset(Output& out, const Graph& graph, const Labels& labels) {
  write_label_comments(out, '#', labels, graph.vertices);
  out.print("{} {}\n", graph.vertices, graph.edges.size());
  write_edges(out, graph, "", true);
}

void write_dimacs(Output& out, const Graph& graph, const Labels& labels) {
  write_label_comments(out, 'c', labels, graph.vertices);
  out.print("p edge {} {}\n", graph.vertices, graph.edges.size());
  for (std::size_t v = 0; v < graph.vertex_weights.size(); ++v)
    out.print("n {} {}\n", v + 1, graph.vertex_weights[v]);
  write_edges(out, graph, "e ", false);
}

void write_matrix_market(Output& out, const Graph& graph, const Labels& labels) {
  out.print("%%MatrixMarket matrix coordinate {} symmetric\n",
            graph.weights.empty() ? "pattern" : "real");
  write_label_comments(out, '%', labels, graph.vertices);
  out.print("{0} {0} {1}\n", graph.vertices, graph.edges.size());
  Graph lower = graph;
  for (Edge& edge : lower.edges) std::ranges::sort(edge, std::greater());
  write_edges(out, lower, "", false);
}

}  // namespace cavity
