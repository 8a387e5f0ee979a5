// A reader and a writer for each format. A graph comes back as it was listed, not yet simplified.
// A writer throws InputError if its format cannot hold the instance.
#pragma once

#include "host/io/formats/labels.hpp"
#include "host/io/formats/output.hpp"
#include "host/io/text.hpp"
#include "host/numerics/graph/structure.hpp"

namespace cavity {

/// A list that cavity wrote starts with this, and has no title or header.
inline constexpr std::string_view count_comment = "# edges listed: ";

/// This also tells Gset from a plain list. dimod's COO files are lists too.
Instance read_edge_list(Scanner& scanner, const ReadOptions& options, bool called_coo);
/// Lines above the `first` are a heading.
Instance read_gset(Scanner& scanner, std::size_t first = 0);
Instance read_dimacs(Scanner& scanner);
Instance read_matrix_market(Scanner& scanner);
Instance read_cnf(Scanner& scanner);
Instance read_alist(Scanner& scanner, FileFormat format);
Instance read_uai(Scanner& scanner);
Instance read_fg(Scanner& scanner);
/// The numbers in the first column of a file of values by vertex, each once and in order.
std::vector<std::int64_t> read_vertex_numbers(const std::filesystem::path& file);

using GraphWriter = void(Output& out, const Graph& graph, const Labels& labels);
GraphWriter write_edge_list, write_csv, write_gset, write_dimacs, write_matrix_market;
using FactorWriter = void(Output& out, const FactorGraph& graph, const Labels& labels);
FactorWriter write_cnf, write_alist, write_uai, write_fg;

/// A format that numbers its vertices from 1 keeps other labels in comments at its start, as in
/// `c label 1 "Alice"`.
void write_label_comments(Output& out, char comment, const Labels& labels, std::size_t vertices);
Labels read_label_comments(Scanner& scanner, std::size_t vertices);

}  // namespace cavity
