// Graphs and factor graphs: generated, read, written and described. See docs/graphs.md.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/result.hpp"

namespace cavity {

inline constexpr std::size_t max_vertices = 1'000'000'000;
inline constexpr int max_states = 4096;

using Edge = std::array<std::uint32_t, 2>;

struct Graph {
  std::size_t vertices = 0;
  std::vector<Edge> edges{};
  // Each is empty, or has a value per edge or vertex.
  std::vector<double> weights{};
  std::vector<double> vertex_weights{};
};

/// A constraint holds if some literal is true, if some is and some is not, or if an odd number is.
/// A variable's state 1 is true.
enum class FactorKind : std::uint8_t { table, clause, nae, parity };

struct Literal {
  std::uint32_t variable = 0;
  bool negated = false;
};

class FactorGraph {
 public:
  FactorGraph() = default;
  /// By the number of states of each variable.
  explicit FactorGraph(std::vector<int> states);

  // These throw InputError for a factor that does not fit the variables.
  /// The last variable's state changes fastest.
  void add_table(std::span<const std::uint32_t> scope, std::span<const double> weights);
  void add_constraint(FactorKind kind, std::span<const Literal> literals);

  void reserve_entries(std::size_t count) { entries_.reserve(count); }

  [[nodiscard]] const std::vector<int>& states() const { return states_; }
  [[nodiscard]] std::size_t factors() const { return kinds_.size(); }
  [[nodiscard]] FactorKind kind(std::size_t factor) const { return kinds_[factor]; }
  /// A socket is a place in a factor's scope. They are numbered factor by factor.
  [[nodiscard]] std::size_t first_socket(std::size_t factor) const { return first_socket_[factor]; }
  [[nodiscard]] bool negated(std::size_t socket) const { return negated_[socket]; }
  [[nodiscard]] std::span<const std::uint32_t> scope(std::size_t factor) const {
    return {sockets_.data() + first_socket_[factor], sockets_.data() + first_socket_[factor + 1]};
  }
  [[nodiscard]] std::span<const double> table(std::size_t factor) const {
    return {entries_.data() + first_entry_[factor], entries_.data() + first_entry_[factor + 1]};
  }

  bool operator==(const FactorGraph&) const = default;

 private:
  void close(FactorKind kind);

  std::vector<int> states_;
  bool binary_ = true;  ///< spares a cache miss for each literal
  std::vector<FactorKind> kinds_;
  std::vector<std::size_t> first_socket_{0};
  std::vector<std::uint32_t> sockets_;
  std::vector<bool> negated_;
  std::vector<std::size_t> first_entry_{0};
  std::vector<double> entries_;
};

/// What the input calls each vertex: its name, or its number, or else `first` + its index.
struct Labels {
  std::int64_t first = 0;
  std::vector<std::int64_t> numbers{};
  std::vector<std::string> names{};

  [[nodiscard]] std::string operator[](std::size_t vertex) const;
};

/// What was found among the edges or constraints as they were listed.
struct Listing {
  std::int64_t entries = 0;
  std::int64_t self_loops = 0;  ///< or constraints that name a variable twice
  std::int64_t repeats = 0;     ///< of an earlier edge, in either direction
  std::int64_t conflicts = 0;   ///< repeats that were merged although their weights differ
};

struct Instance {
  std::variant<Graph, FactorGraph> structure;
  Labels labels{};
  /// The planted state of each vertex, if there is one.
  std::vector<int> planted{};
  Listing listing{};

  // One of the two is null.
  [[nodiscard]] const Graph* graph() const { return std::get_if<Graph>(&structure); }
  [[nodiscard]] const FactorGraph* factors() const { return std::get_if<FactorGraph>(&structure); }
  [[nodiscard]] std::size_t variables() const;
};

enum class FileFormat : std::uint8_t {
  automatic,
  edges,
  csv,
  gset,
  dimacs,
  mtx,
  cnf,
  alist,
  uai,
  fg,
  alist_checks_first
};
/// In the order of the enumeration.
std::vector<std::string> file_format_names();

struct ReadOptions {
  FileFormat format = FileFormat::automatic;
  /// Keep self-loops and repeated edges.
  bool multigraph = false;
  /// Of a list of edges: the two vertices and any weight, by name or by number from 1.
  std::vector<std::string> columns{};
  /// Files for `read_truth` or `read_fields`. A list of numbered edges cannot show an isolated
  /// vertex, so one of these that has all its vertices may add more.
  std::vector<std::filesystem::path> vertex_files{};
  /// Is told what was read, and all that was left out or merged.
  Notice notice{};
};

// The readers throw InputError, naming the line.
Instance read_instance(const std::filesystem::path& file, const ReadOptions& options = {});
/// In UAI's format. A variable that is not observed gets −1.
std::vector<int> read_evidence(const std::filesystem::path& file, const Instance& instance);
/// Rows of a label and a class. A vertex that is not listed gets −1.
std::vector<int> read_truth(const std::filesystem::path& file, const Instance& instance,
                            const Notice& notice = {});
/// Rows of a label and a number. A vertex that is not listed gets 0.
std::vector<double> read_fields(const std::filesystem::path& file, const Instance& instance,
                                const Notice& notice = {});
/// The indices of these vertices. Throws InputError for a label that there is not.
std::vector<std::uint32_t> find_vertices(const Instance& instance,
                                         std::span<const std::string> labels);

/// The format follows the file's ending unless it is given. Throws InputError if it cannot hold
/// the instance.
void write_instance(const std::filesystem::path& file, const Instance& instance,
                    FileFormat format = FileFormat::automatic);
/// As CSV, under the instance's labels: the planted states, or a number for each variable.
void write_truth(const std::filesystem::path& file, const Instance& instance);
void write_states(const std::filesystem::path& file, const Instance& instance,
                  std::span<const int> states);

/// Instance number `index` of the point's ensemble. The model may have no name; only `sbm`, a
/// planted `coloring` and the constraint models change the instance.
Instance generate(const Point& point, std::uint64_t graph_seed = 1, int index = 0);

/// Of a factor graph, the degrees are the variables', and the edges are the sockets.
struct GraphInfo {
  std::int64_t vertices = 0;
  std::int64_t edges = 0;
  std::optional<std::int64_t> factors;
  double mean_degree = 0;
  double degree_variance = 0;
  double mean_offspring = 0;  ///< E d (d − 1) / E d
  std::int64_t min_degree = 0;
  std::int64_t max_degree = 0;
  std::int64_t components = 0;
  std::int64_t largest_component = 0;
  bool weighted = false;
  Listing listing;
  int radius = 0;
  /// The share of the vertices whose ball is a tree. It is sampled where it would take long.
  Estimate tree_like;
};

GraphInfo graph_info(const Instance& instance, int radius = 2);

/// The largest part in which every vertex has at least `least_degree` edges or factors.
struct Core {
  int least_degree = 0;
  std::vector<int> members;  ///< 1 or 0 for each vertex
  std::int64_t vertices = 0;
  std::int64_t edges = 0;  ///< or factors
  /// With at most `least_degree` colors, if the core is empty and the graph has no self-loop.
  std::vector<int> coloring{};
};

Core find_core(const Instance& instance, int least_degree);
Row to_row(const GraphInfo& info, const std::optional<Core>& core = {});

}  // namespace cavity
