// libFuzzer's entry. The first line of an input names a reader, and the rest is its file.
// A reader may only succeed or throw InputError, and what it has read must survive being written.
#include <fmt/format.h>

#include <functional>
#include <iostream>
#include <map>

#include "host/numerics/graph/structure.hpp"
#include "host/numerics/key.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

namespace fs = std::filesystem;

void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::cerr << "not so: " << claim << '\n';
  std::abort();
}

/// The number of vertices, and the edges under their labels and with their weights, in one order.
auto contents(const Graph& graph, const Labels& labels) {
  std::vector<std::tuple<std::string, std::string, std::string>> edges;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    const auto [u, v] = std::minmax({labels[graph.edges[e][0]], labels[graph.edges[e][1]]});
    // As text, a NaN equals itself.
    edges.emplace_back(u, v, fmt::to_string(graph.weights.empty() ? 1 : graph.weights[e]));
  }
  std::ranges::sort(edges);
  return std::pair{graph.vertices, edges};
}

/// The numbers of states, and each factor's value in a few assignments, whatever its kind.
auto contents(const FactorGraph& graph) {
  std::vector<std::tuple<int, std::size_t, double>> values;
  for (int trial = 0; trial < 16; ++trial) {
    for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
      std::vector<int> states;
      std::size_t entry = 0;
      for (const std::uint32_t variable : graph.scope(factor)) {
        const int count = graph.states()[variable];
        states.push_back(static_cast<int>(Key().with(trial).with(variable).bits() % count));
        entry = entry * count + states.back();
      }
      const bool table = graph.kind(factor) == FactorKind::table;
      const double value =
          table ? graph.table(factor)[entry] : static_cast<double>(holds(graph, factor, states));
      // A format may need more factors, which are constant, to name a variable.
      if (value != 1) values.emplace_back(trial, factor, value);
    }
  }
  return std::pair{graph.states(), values};
}

bool same(const Instance& a, const Instance& b) {
  if (a.graph() == nullptr) return contents(*a.factors()) == contents(*b.factors());
  return contents(*a.graph(), a.labels) == contents(*b.graph(), b.labels);
}

void read_and_rewrite(const fs::path& file, FileFormat format) {
  using enum FileFormat;
  const Instance instance = read_instance(file, {format});
  const bool graph = instance.graph() != nullptr;
  try {
    check_instance(instance);
  } catch (const InputError& error) {
    require(false, error.what());
  }
  if (instance.variables() > 1000 || instance.listing.conflicts > 0) return;
  std::vector formats{format == automatic ? uai : format};
  if (graph) {
    // Only lists hold a line break in a label, and no matrix holds an edge of weight 0.
    formats = {edges, csv};
    const auto breaks = [](const std::string& name) {
      return name.find('\n') != std::string::npos;
    };
    if (std::ranges::none_of(instance.labels.names, breaks))
      formats = {edges, csv, gset, dimacs, mtx};
    if (std::ranges::count(instance.graph()->weights, 0.0) > 0) std::erase(formats, mtx);
  } else if (format == alist_checks_first) {
    formats = {alist};
  } else if (const std::size_t count = instance.factors()->factors();
             format == cnf && count > 0 &&
             instance.factors()->kind(count - 1) == FactorKind::table) {
    // The weights of literals come last.
    formats = {uai};
  }
  for (const FileFormat other : formats) {
    write_instance(file, instance, other);
    try {
      const Instance again =
          read_instance(file, {other == edges || other == mtx ? automatic : other});
      require(same(again, instance),
              "it is the same after writing " + file_format_names()[static_cast<int>(other)]);
    } catch (const InputError& error) {
      require(false, error.what());
    }
  }
}

/// Instances with each kind of label.
std::vector<Instance> instances() {
  const FactorGraph graph({2, 3, 2});
  return {{graph},
          {graph, {.first = 1}},
          {graph, {.numbers = {2, 5, 70}}},
          {graph, {.names = {"a", "b c", "7"}}}};
}

template <class Read>
void read_for_each_instance(const fs::path& file, const Read& read) {
  for (const Instance& instance : instances()) {
    try {
      require(read(file, instance).size() == instance.variables(), "each variable has a value");
    } catch (const InputError&) {
      continue;
    }
  }
}

/// Puts the file in the place of one of a sound checkpoint's.
void read_checkpoint(const fs::path& file, const std::string& part) {
  const fs::path folder = file.parent_path() / "checkpoint";
  fs::remove_all(folder);
  Checkpoint(folder, {{"--q", "4"}}).add(1, "finished");
  fs::rename(file, folder / part);
  const Checkpoint checkpoint(folder, {{"--q", "4"}});
  std::ignore = checkpoint.find(1);
  std::ignore = checkpoint.find_snapshot(2);
}

using Reader = std::function<void(const fs::path&)>;

std::map<std::string, Reader, std::less<>> readers() {
  std::map<std::string, Reader, std::less<>> all{
      {"evidence", [](const fs::path& file) { read_for_each_instance(file, read_evidence); }},
      {"truth",
       [](const fs::path& file) {
         read_for_each_instance(file, [](auto&... given) { return read_truth(given...); });
       }},
      {"fields",
       [](const fs::path& file) {
         read_for_each_instance(file, [](auto&... given) { return read_fields(given...); });
       }},
      {"matrix", [](const fs::path& file) { read_matrix(file); }},
      {"affinity", [](const fs::path& file) { read_affinity(file); }},
      {"kernels", read_kernels},
      {"degrees", [](const fs::path& file) { read_degree_law(file); }},
      {"manifest", [](const fs::path& file) { read_checkpoint(file, "manifest"); }},
      {"journal", [](const fs::path& file) { read_checkpoint(file, "journal.0"); }},
      {"snapshot",
       [](const fs::path& file) { read_checkpoint(file, "snapshot.0000000000000002"); }}};
  int format = 0;
  for (const std::string& name : file_format_names()) {
    all[name] = [own = static_cast<FileFormat>(format++)](const fs::path& file) {
      read_and_rewrite(file, own);
    };
  }
  return all;
}

}  // namespace
}  // namespace cavity::test

// NOLINTBEGIN(*-identifier-naming,*-reserved-identifier): the linker's name, and libFuzzer's
extern "C" std::size_t __wrap__ZN6cavity7kernels3cpu12memory_bytesEv() { return 4 << 20; }

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const cavity::test::TemporaryFolder folder;
  static const auto readers = cavity::test::readers();
  const std::string_view input(data, size);
  const std::size_t end = input.find('\n');
  const auto reader = readers.find(input.substr(0, end));
  if (end == std::string_view::npos || reader == readers.end()) return -1;
  try {
    reader->second(folder.write("input", std::string(input.substr(end + 1))));
  } catch (const cavity::InputError& error) {
    cavity::test::require(*error.what() != 0, "a refusal has a message");
  }
  return 0;
}
// NOLINTEND(*-identifier-naming,*-reserved-identifier)
