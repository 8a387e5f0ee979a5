// A reader and a writer for each format. A graph comes back as it was listed, not yet simplified.
// A writer throws InputError, before it prints anything, if its format cannot hold the instance.
#pragma once

#include "cavity/graph.hpp"
#include "cavity/text.hpp"
#include "host/formats/output.hpp"
#include "host/formats/scanner.hpp"

namespace cavity {

/// With `automatic`, this also tells Gset from a plain list.
Instance read_edge_list(Scanner& scanner, FileFormat format);
Instance read_gset(Scanner& scanner);
Instance read_dimacs(Scanner& scanner);
Instance read_matrix_market(Scanner& scanner);
Instance read_cnf(Scanner& scanner);
Instance read_alist(Scanner& scanner);
Instance read_uai(Scanner& scanner);
Instance read_fg(Scanner& scanner);

void write_edge_list(Output& out, const Graph& graph, const Labels& labels);
void write_csv(Output& out, const Graph& graph, const Labels& labels);
void write_gset(Output& out, const Graph& graph, const Labels& labels);
void write_dimacs(Output& out, const Graph& graph, const Labels& labels);
void write_matrix_market(Output& out, const Graph& graph, const Labels& labels);
void write_cnf(Output& out, const FactorGraph& graph, const Labels& labels);
void write_alist(Output& out, const FactorGraph& graph, const Labels& labels);
void write_uai(Output& out, const FactorGraph& graph, const Labels& labels);
void write_fg(Output& out, const FactorGraph& graph, const Labels& labels);

/// A format that numbers its vertices from 1 keeps other labels in comments at its start, as in
/// `c label 1 "Alice"`.
void write_label_comments(Output& out, char comment, const Labels& labels, std::size_t vertices);
Labels read_label_comments(Scanner& scanner, std::size_t vertices);

}  // namespace cavity
