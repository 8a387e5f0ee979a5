// Graph formats with a header and vertices numbered from 1: Gset, DIMACS and Matrix Market.
#include "host/io/formats/formats.hpp"

namespace cavity {
namespace {

std::uint32_t read_vertex(Scanner& scanner, std::size_t vertices) {
  return scanner.integer(scanner.word(), "a vertex", 1, static_cast<std::int64_t>(vertices)) - 1;
}

/// The rest of the line: two vertices, and a weight if the first edge had one.
void read_edge(Scanner& scanner, Graph& graph) {
  const Edge edge{read_vertex(scanner, graph.vertices), read_vertex(scanner, graph.vertices)};
  const std::string_view weight = scanner.word();
  const bool weighted = graph.edges.empty() ? !weight.empty() : !graph.weights.empty();
  if (weighted) graph.weights.push_back(scanner.real(weight, "the weight"));
  if (!(weighted ? scanner.word() : weight).empty()) scanner.fail("a number is left over");
  graph.edges.push_back(edge);
}

std::size_t read_edge_count(Scanner& scanner) {
  return scanner.integer(scanner.word(), "the number of edges", 0, max_vertices);
}

Instance with_labels(Scanner& scanner, Graph graph, Labels labels = {}) {
  if (!graph.weights.empty()) scanner.note("weights from the last number of each entry");
  if (labels.names.empty()) labels = read_label_comments(scanner, graph.vertices);
  return {std::move(graph), std::move(labels)};
}

void write_edges(Output& out, const Graph& graph, const char* prefix, const char* no_weight = "") {
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    out.print("{}{} {}", prefix, graph.edges[e][0] + 1, graph.edges[e][1] + 1);
    graph.weights.empty() ? out.print("{}\n", no_weight) : out.print(" {}\n", graph.weights[e]);
  }
}

struct Banner {
  bool dense, pattern, general, skew;
};

Banner read_banner(Scanner& scanner) {
  scanner.next_line();
  std::array<std::string, 5> words;
  for (std::string& word : words) word = lower_case(scanner.word());
  const auto& [mark, object, layout, field, symmetry] = words;
  if (field == "complex") scanner.fail("a complex matrix has no weights that a graph could take");
  const auto is = [](auto& word, auto... choices) { return ((word == choices) || ...); };
  if (!mark.ends_with("%matrixmarket") || object != "matrix" ||
      !is(layout, "coordinate", "array") ||
      !is(field, "real", "double", "integer", "unsigned-integer", "pattern") ||
      !is(symmetry, "general", "symmetric", "skew-symmetric", "hermitian"))
    scanner.fail("the first line must be like '%%MatrixMarket matrix coordinate real symmetric'");
  return {layout == "array", field == "pattern", symmetry == "general",
          symmetry.starts_with("skew")};
}

/// A 0 is no edge, however it is stored. A skew matrix implies the opposite entry too.
void add_entry(const Banner& banner, Edge edge, double weight, Graph& graph) {
  if (weight == 0) return;
  graph.edges.push_back(edge);
  if (!banner.pattern) graph.weights.push_back(weight);
  if (banner.skew) add_entry({.pattern = banner.pattern}, {edge[1], edge[0]}, -weight, graph);
}

/// Column by column, and only on or below the diagonal if there is a symmetry.
void read_dense(Scanner& scanner, const Banner& banner, std::size_t columns, Graph& graph) {
  for (std::uint32_t column = 0; column < columns; ++column) {
    for (std::uint32_t row = banner.general ? 0 : column + (banner.skew ? 1 : 0);
         row < graph.vertices; ++row)
      add_entry(banner, {row, column}, scanner.real(scanner.next_word(), "an entry"), graph);
  }
  if (!scanner.next_word().empty()) scanner.fail("there are more entries than the matrix has");
}

void read_sparse(Scanner& scanner, const Banner& banner, std::size_t columns, Graph& graph) {
  const std::size_t announced = read_edge_count(scanner);
  std::size_t entries = 0;
  for (; scanner.next_line(); ++entries) {
    const Edge edge{read_vertex(scanner, graph.vertices), read_vertex(scanner, columns)};
    add_entry(banner, edge, banner.pattern ? 1 : scanner.real(scanner.word(), "the entry"), graph);
    if (!scanner.word().empty()) scanner.fail("a number is left over");
  }
  scanner.check_count(entries, announced, "entries");
  if (graph.edges.size() < entries * (banner.skew ? 2 : 1)) scanner.note("a stored 0 is no edge");
}

}  // namespace

Instance read_gset(Scanner& scanner, std::size_t first) {
  scanner.rewind("#%");
  while (scanner.next_line() && (scanner.line < first || !is_digit(scanner.rest()[0]))) continue;
  scanner.note("line {} has the numbers of vertices and edges", scanner.line);
  Graph graph{scanner.vertex_count()};
  const std::size_t announced = read_edge_count(scanner);
  while (scanner.next_line()) read_edge(scanner, graph);
  if (graph.edges.size() == graph.vertices && announced != graph.vertices)
    scanner.fail("this looks like METIS, with a line for each vertex; save it as a list of edges");
  scanner.check_count(graph.edges.size(), announced, "edges");
  return with_labels(scanner, std::move(graph));
}

Instance read_dimacs(Scanner& scanner) {
  scanner.rewind("cC#%");
  scanner.next_line();
  if (lower_case(scanner.word()) != "p") scanner.fail("the header must be like 'p edge 11 20'");
  take_word(scanner.rest());
  Graph graph{scanner.vertex_count()};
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
      scanner.fail("a line must start with c, e or n, not '{}'", kind.substr(0, 40));
    }
  }
  // Some published files count each edge twice and list it once, and some do the opposite.
  const auto [least, most] = std::minmax({graph.edges.size(), announced});
  if (2 * least != most) scanner.check_count(graph.edges.size(), announced, "edges");
  if (least != most) scanner.note("its header counts {} edges", announced);
  if (!graph.vertex_weights.empty()) scanner.note("no model uses the weights of its vertices");
  return with_labels(scanner, std::move(graph));
}

Instance read_matrix_market(Scanner& scanner) {
  const Banner banner = read_banner(scanner);
  scanner.rewind("%");
  scanner.next_line();
  const std::size_t rows = scanner.vertex_count();
  const std::size_t columns = scanner.vertex_count();
  if (rows != columns && !banner.general) scanner.fail("a matrix with a symmetry must be square");
  Graph graph{rows};
  (banner.dense ? read_dense : read_sparse)(scanner, banner, columns, graph);
  if (rows == columns) return with_labels(scanner, std::move(graph));
  scanner.note("bipartite, with the rows r1, r2, ... and the columns c1, c2, ...");
  Labels labels;
  for (std::size_t i = 1; i <= rows; ++i) labels.names.push_back(fmt::format("r{}", i));
  for (std::size_t i = 1; i <= columns; ++i) labels.names.push_back(fmt::format("c{}", i));
  graph.vertices = rows + columns;
  for (Edge& edge : graph.edges) edge[1] += rows;
  return with_labels(scanner, std::move(graph), std::move(labels));
}

void write_gset(Output& out, const Graph& graph, const Labels& labels) {
  write_label_comments(out, '#', labels, graph.vertices);
  out.print("{} {}\n", graph.vertices, graph.edges.size());
  write_edges(out, graph, "", " 1");
}

void write_dimacs(Output& out, const Graph& graph, const Labels& labels) {
  write_label_comments(out, 'c', labels, graph.vertices);
  out.print("p edge {} {}\n", graph.vertices, graph.edges.size());
  for (std::size_t v = 0; v < graph.vertex_weights.size(); ++v)
    out.print("n {} {}\n", v + 1, graph.vertex_weights[v]);
  write_edges(out, graph, "e ");
}

void write_matrix_market(Output& out, const Graph& graph, const Labels& labels) {
  if (std::ranges::count(graph.weights, 0.0) > 0)
    throw InputError("in a matrix, an edge of weight 0 is no edge; write another format");
  out.print("%%MatrixMarket matrix coordinate {} symmetric\n",
            graph.weights.empty() ? "pattern" : "real");
  write_label_comments(out, '%', labels, graph.vertices);
  out.print("{0} {0} {1}\n", graph.vertices, graph.edges.size());
  Graph lower = graph;
  for (Edge& edge : lower.edges) std::ranges::sort(edge, std::greater());
  write_edges(out, lower, "");
}

}  // namespace cavity
