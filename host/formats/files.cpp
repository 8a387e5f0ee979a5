// Which format a file has.
#include <algorithm>
#include <map>

#include "host/formats/dialect.hpp"
#include "host/formats/formats.hpp"
#include "host/graph/structure.hpp"

namespace cavity {
namespace {

using enum FileFormat;

FileFormat by_ending(const std::filesystem::path& file) {
  static const std::map<std::string, FileFormat> endings{
      {".csv", csv},       {".gset", gset}, {".col", dimacs}, {".clq", dimacs},
      {".dimacs", dimacs}, {".mtx", mtx},   {".cnf", cnf},    {".alist", alist},
      {".uai", uai},       {".fg", fg},     {".edges", edges}};
  const auto found = endings.find(lower_case(file.extension().string()));
  return found == endings.end() ? automatic : found->second;
}

/// The formats that announce themselves, whatever the file is called.
FileFormat by_contents(Scanner& scanner) {
  FileFormat format = automatic;
  while (scanner.next_raw_line() && !scanner.rest().starts_with(count_comment)) {
    const std::string first = lower_case(scanner.word());
    const std::string second = lower_case(scanner.word());
    if (first == "%%matrixmarket") format = mtx;
    if (format == automatic && (first == "c" || first.find_first_of("#%") == 0)) continue;
    if ((first == "markov" || first == "bayes") && (second.empty() || to_integer(second)))
      format = uai;
    const bool gml = (first == "graph" && second == "[") || first == "graph[";
    if (gml || first.starts_with("<?xml") || first.starts_with("<graphml") ||
        first == "*vertices" || first == "*network") {
      scanner.fail("GML, GraphML and Pajek files are not read; save the graph as a list of edges");
    }
    if (first == "p" && to_integer(scanner.word()) && !scanner.word().empty()) {
      format = second.ends_with("cnf") ? cnf : dimacs;
    }
    break;
  }
  scanner.rewind();
  return format;
}

Instance read_as(FileFormat format, Scanner& scanner) {
  switch (format) {
    case gset:
      return read_gset(scanner);
    case dimacs:
      return read_dimacs(scanner);
    case mtx:
      return read_matrix_market(scanner);
    case cnf:
      return read_cnf(scanner);
    case alist:
      return read_alist(scanner);
    case uai:
      return read_uai(scanner);
    case fg:
      return read_fg(scanner);
    default:
      return read_edge_list(scanner, format);
  }
}

void write_as(FileFormat format, Output& out, const Instance& instance,
              const std::filesystem::path& file) {
  if (const Graph* graph = instance.graph()) {
    constexpr std::array writers{write_edge_list, write_edge_list, write_csv,
                                 write_gset,      write_dimacs,    write_matrix_market};
    if (format >= cnf)
      throw InputError(fmt::format(
          "{}: a graph is written as a list of edges, .csv, .gset, .col or .mtx", file.string()));
    if (instance.listing.conflicts > 0) {
      throw InputError(
          "the weights of some repeated edges differ, and merging would lose them; give "
          "--multigraph");
    }
    writers.at(static_cast<std::size_t>(format))(out, *graph, instance.labels);
  } else {
    constexpr std::array writers{write_cnf, write_alist, write_uai, write_fg};
    if (format < cnf)
      throw InputError(
          fmt::format("{}: a factor graph is written as .cnf, .alist, .uai or .fg", file.string()));
    writers.at(static_cast<std::size_t>(format) - static_cast<std::size_t>(cnf))(
        out, *instance.factors(), instance.labels);
  }
}

}  // namespace

std::vector<std::string> file_format_names() {
  return {"auto", "edges", "csv", "gset", "dimacs", "mtx", "cnf", "alist", "uai", "fg"};
}

Instance read_instance(const std::filesystem::path& file, const ReadOptions& options) {
  Instance instance = [&] {
    Scanner scanner(file);
    FileFormat format = options.format;
    if (format == automatic) format = by_contents(scanner);
    // Lists that are called .edges come with and without a header.
    if (format == automatic && by_ending(file) != edges) format = by_ending(file);
    return read_as(format, scanner);
  }();
  if (auto* graph = std::get_if<Graph>(&instance.structure)) {
    const std::int64_t implied = instance.listing.conflicts;
    instance.listing = simplify(*graph, options.multigraph);
    instance.listing.conflicts += implied;
  }
  return instance;
}

void write_instance(const std::filesystem::path& file, const Instance& instance,
                    FileFormat format) {
  check_instance(instance);
  if (format == automatic) {
    format = by_ending(file);
    const std::string ending = lower_case(file.extension().string());
    for (const char* other : {".gz", ".bz2", ".xz", ".zip", ".gml", ".graphml", ".gexf", ".net"}) {
      if (ending == other)
        throw InputError(fmt::format("{}: {} files are not written", file.string(), ending));
    }
  }
  write_text(file, [&](Output& out) { write_as(format, out, instance, file); });
}

}  // namespace cavity
