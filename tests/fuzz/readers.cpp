// libFuzzer's entry. The first line of an input names a reader, and the rest is its file.
// A reader may only succeed or throw InputError, and what it has read must survive being written.
#include <functional>
#include <iostream>
#include <map>

#include "host/graph/structure.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

namespace fs = std::filesystem;

void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::cerr << "not so: " << claim << '\n';
  std::abort();
}

/// The number of vertices, and the edges under their labels, in one order.
auto contents(const Instance& instance) {
  const Graph& graph = *instance.graph();
  std::vector<std::pair<std::string, std::string>> edges;
  edges.reserve(graph.edges.size());
  for (const auto& [u, v] : graph.edges)
    edges.emplace_back(std::minmax({instance.labels[u], instance.labels[v]}));
  std::ranges::sort(edges);
  return std::pair{graph.vertices, edges};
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
  if (instance.variables() > 1000) return;
  for (const FileFormat other : graph ? std::vector{edges, csv, gset, dimacs, mtx}
                                      : std::vector{format == automatic ? uai : format}) {
    write_instance(file, instance, other);
    try {
      const Instance again =
          read_instance(file, {other == edges || other == mtx ? automatic : other});
      require(graph ? contents(again) == contents(instance)
                    : again.factors()->states() == instance.factors()->states(),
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
      {"truth", [](const fs::path& file) { read_for_each_instance(file, read_truth); }},
      {"fields", [](const fs::path& file) { read_for_each_instance(file, read_fields); }},
      {"matrix", read_matrix},
      {"affinity", read_affinity},
      {"kernels", read_kernels},
      {"degrees", read_degree_law},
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
