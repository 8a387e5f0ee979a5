// Which format a file has.
#include <map>

#include "host/io/formats/formats.hpp"

namespace cavity {
namespace {

using enum FileFormat;

FileFormat by_ending(const std::string& ending) {
  static const std::map<std::string, FileFormat> endings{
      {".csv", csv}, {".gset", gset}, {".col", dimacs},  {".clq", dimacs}, {".dimacs", dimacs},
      {".mtx", mtx}, {".cnf", cnf},   {".alist", alist}, {".uai", uai},    {".fg", fg}};
  return endings.contains(ending) ? endings.at(ending) : automatic;
}

/// The formats that announce themselves, whatever the file is called.
FileFormat by_contents(Scanner& scanner, const std::string& ending) {
  while (scanner.next_line() && !scanner.rest().starts_with(count_comment)) {
    const std::string first = lower_case(scanner.word());
    const std::string second = lower_case(scanner.word());
    if (first == "%%matrixmarket" || first == "%matrixmarket") return mtx;
    if (first == "c" || first.find_first_of("#%") == 0) continue;
    if ((first == "markov" || first == "bayes") && (second.empty() || to_integer(second)))
      return uai;
    const bool gml = (first == "graph" && (second.empty() || second == "[")) || first == "graph[";
    if (gml || (first == "creator" && second.starts_with('"')) || first.starts_with("<?xml") ||
        first.starts_with("<graphml") || first == "*vertices" || first == "*network")
      scanner.fail("GML, GraphML and Pajek files are not read; save the graph as a list of edges");
    if (ending == ".wcnf" || (first == "p" && second == "wcnf"))
      scanner.fail("weighted clauses (WCNF, for MaxSAT) are not read; save them as .cnf or .uai");
    if (first == "p" && to_integer(scanner.word()) && !scanner.word().empty())
      return second.ends_with("cnf") ? cnf : dimacs;
    break;
  }
  return by_ending(ending);
}

Instance read_as(Scanner& scanner, const std::string& ending, const ReadOptions& options) {
  const auto format = options.format != automatic ? options.format : by_contents(scanner, ending);
  scanner.rewind();
  if (format <= csv) return read_edge_list(scanner, options, ending == ".coo");
  if (!options.columns.empty()) scanner.fail("`graph-columns` is only for a list of edges");
  if (format == gset) return read_gset(scanner);
  if (format == dimacs) return read_dimacs(scanner);
  if (format == mtx) return read_matrix_market(scanner);
  if (format == cnf) return read_cnf(scanner);
  if (format == uai) return read_uai(scanner);
  return format == fg ? read_fg(scanner) : read_alist(scanner, options.format);
}

std::string counted(std::size_t count, std::string_view thing) {
  if (thing == "vertex" && count != 1) return fmt::format("{} vertices", count);
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

/// Merges a graph's repeats unless they are to be kept, and says what the instance then is.
std::string finish(Instance& instance, Scanner& scanner, bool keep) {
  const std::size_t size = instance.variables();
  auto* graph = std::get_if<Graph>(&instance.structure);
  if (graph == nullptr)
    return counted(size, "variable") + ", " + counted(instance.factors()->factors(), "factor");
  const bool weighted = !graph->weights.empty();
  const auto [entries, loops, repeats, conflicts] = instance.listing = simplify(*graph, keep);
  if (loops > 0) scanner.note("{} {}", counted(loops, "self-loop"), keep ? "kept" : "dropped");
  if (loops > 0 && weighted) scanner.note("the diagonal is not read as fields");
  if (repeats > 0) scanner.note("{} {}", counted(repeats, "repeat"), keep ? "kept" : "merged");
  if (conflicts > 0) scanner.note("{} of those with another weight", conflicts);
  return counted(size, "vertex") + ", " + counted(graph->edges.size(), "edge") +
         (weighted ? "" : ", no weights");
}

void write_as(FileFormat format, Output& out, const Instance& instance) {
  const auto index = static_cast<std::size_t>(format);
  if (const Graph* graph = instance.graph()) {
    if (format >= cnf) throw InputError("a graph is written as a list, .csv, .gset, .col or .mtx");
    if (instance.listing.conflicts > 0)
      throw InputError("merging would lose the weights of repeated edges; give `multigraph`");
    constexpr std::array writers{write_edge_list, write_edge_list, write_csv,
                                 write_gset,      write_dimacs,    write_matrix_market};
    writers.at(index)(out, *graph, instance.labels);
    return;
  }
  if (format < cnf || format > fg)
    throw InputError("factors are written as .cnf, .alist, .uai or .fg");
  constexpr std::array writers{write_cnf, write_alist, write_uai, write_fg};
  writers.at(index - static_cast<std::size_t>(cnf))(out, *instance.factors(), instance.labels);
}

}  // namespace

std::vector<std::string> file_format_names() {
  const Cells names =
      split("auto edges csv gset dimacs mtx cnf alist uai fg alist-checks-first", " ");
  return {names.begin(), names.end()};
}

Instance read_instance(const std::filesystem::path& file, const ReadOptions& options) {
  Scanner scanner(file);
  const std::filesystem::path unpacked = file.extension() == ".gz" ? file.stem() : file;
  Instance instance = read_as(scanner, lower_case(unpacked.extension().string()), options);
  scanner.tell(options.notice, finish(instance, scanner, options.multigraph));
  return instance;
}

void write_instance(const std::filesystem::path& file, const Instance& instance,
                    FileFormat format) {
  check_instance(instance);
  const std::string ending = lower_case(file.extension().string());
  for (const char* other : {".gz", ".bz2", ".xz", ".zip", ".gml", ".graphml", ".gexf", ".net"}) {
    if (format == automatic && ending == other) throw InputError(ending + " files are not written");
  }
  if (format == automatic) format = by_ending(ending);
  write_text(file, [&](Output& out) { write_as(format, out, instance); });
}

}  // namespace cavity
