#include "src/instances.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/io/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

/// The instance that labels refer to: the file's, or the one that every point generates.
std::shared_ptr<const Instance> labeled_instance(const InstanceRequest& request,
                                                 const std::string& option) {
  if (request.on.instance) return request.on.instance;
  const auto same_ensemble = [&](const Point& point) {
    return point.ensemble.values == request.points.front().ensemble.values;
  };
  if (!std::ranges::all_of(request.points, same_ensemble)) {
    throw InputError(
        fmt::format("{} is for one instance, so the ensemble cannot be scanned", option));
  }
  return std::make_shared<Instance>(generate(request.points.front(), request.on.graph_seed));
}

template <class Values>
void read_by_label(const Arguments& arguments, const std::string& option,
                   const InstanceRequest& request, Values& values,
                   Values (*read)(const std::filesystem::path&, const Instance&, const Notice&)) {
  const std::optional<std::string> file = arguments.text(option);
  if (!file) return;
  const std::shared_ptr<const Instance> instance = labeled_instance(request, option);
  values = naming(option, [&] { return read(*file, *instance, arguments.notice()); });
}

void read_wanted_marginals(const Arguments& arguments, InstanceRequest& request) {
  for (const std::string option : {"--marginals", "--factor-marginals", "--local-marginals"}) {
    if (const std::optional<std::string> file = arguments.text(option))
      check_writable(arguments, option, *file);
  }
  request.on.keep_marginals = arguments.text("--marginals").has_value();
  request.on.keep_factor_marginals = arguments.text("--factor-marginals").has_value();
  const std::optional<std::string> local = arguments.text("--local");
  if (local.has_value() != arguments.text("--local-marginals").has_value()) {
    throw InputError("--local and --local-marginals go together");
  }
  if (!local) return;
  const std::vector<std::string_view> words = split(*local, ",");
  const std::vector<std::string> labels(words.begin(), words.end());
  const std::shared_ptr<const Instance> instance = labeled_instance(request, "--local");
  request.on.local = naming("--local", [&] { return find_vertices(*instance, labels); });
}

}  // namespace

Option file_format_option() {
  return {"--file-format", "NAME",
          fmt::format("Of the file that is read: {}", fmt::join(file_format_names(), ", ")),
          "Instance", "auto"};
}

Option graph_columns_option() {
  return {"--graph-columns", "A,B[,W]",
          "The two vertices and the weight in a list of edges, by name or by number from 1",
          "Instance"};
}

FileFormat read_file_format(const Arguments& arguments, const std::string& option) {
  return static_cast<FileFormat>(arguments.choice(option, file_format_names()));
}

ReadOptions read_read_options(const Arguments& arguments) {
  ReadOptions options{.format = read_file_format(arguments, "--file-format"),
                      .multigraph = arguments.text("--multigraph").has_value(),
                      .notice = arguments.notice()};
  if (const std::optional<std::string> columns = arguments.text("--graph-columns")) {
    for (const std::string_view name : split(*columns, ",")) options.columns.emplace_back(name);
  }
  for (const char* option : {"--truth", "--fields"}) {
    if (const std::optional<std::string> file = arguments.text(option))
      options.vertex_files.emplace_back(*file);
  }
  return options;
}

std::vector<Option> instance_options(Calculation calculation) {
  const std::string group = "Instance";
  std::vector<Option> point = point_options(calculation);
  std::ranges::find(point, "--couplings", &Option::name)->spell = [](const Arguments& arguments,
                                                                     const std::string& text) {
    return text.empty() && arguments.text("--graph") ? "the graph's weights" : text;
  };
  return join(
      {point,
       {{"--graph", "FILE", "The graph, in place of an ensemble", group},
        {"--factors", "FILE", "A factor graph, in place of a model and an ensemble", group},
        file_format_option(),
        graph_columns_option(),
        {"--evidence", "FILE", "Observed states of a factor graph, in UAI's format", group},
        {"--fields", "FILE", "A label and an Ising field in each row", group},
        {"--truth", "FILE", "A label and a class in each row, for accuracy and a planted start",
         group},
        {"--graph-seed", "N", "Of the graph, its couplings and its fields (default: 1)", group,
         "1"},
        {"--instances", "N", "Average over this many instances", group, "1"},
        {"--marginals", "FILE", "Write each variable's marginal, as CSV", "Output"},
        {"--factor-marginals", "FILE", "Write each edge's or factor's marginal, as CSV", "Output"},
        {"--local", "LABELS", "The variables whose joint marginal is wanted: 3,4,7", "Output"},
        {"--local-marginals", "FILE", "Write that marginal, as CSV", "Output"}}});
}

InstanceRequest read_instance_request(const Arguments& arguments) {
  const bool factors = arguments.text("--factors").has_value();
  if (factors && arguments.text("--graph"))
    throw InputError("--graph and --factors are two instances; give one");
  if (arguments.text("--graph-columns") && !arguments.text("--graph"))
    throw InputError("--graph-columns needs --graph");
  InstanceRequest request{read_points(arguments, factors ? name_of(Factors{}) : ""),
                          {.graph_seed = read_seed(arguments, "--graph-seed"),
                           .instances = arguments.small_integer("--instances").value_or(1)}};
  const std::string option = factors ? "--factors" : "--graph";
  if (const std::optional<std::string> file = arguments.text(option)) {
    const ReadOptions options = read_read_options(arguments);
    request.on.instance =
        std::make_shared<Instance>(naming(option, [&] { return read_instance(*file, options); }));
  }
  read_by_label(
      arguments, "--evidence", request, request.on.evidence,
      +[](const std::filesystem::path& file, const Instance& instance, const Notice&) {
        return read_evidence(file, instance);
      });
  read_by_label(arguments, "--fields", request, request.on.fields, read_fields);
  read_by_label(arguments, "--truth", request, request.on.truth, read_truth);
  read_wanted_marginals(arguments, request);
  return request;
}

int report_inferences(const Arguments& arguments, const Report& report, std::span<const Row> rows,
                      std::span<const Inference> results) {
  const int status = report.finish(rows);
  const auto stopped = [](const Inference& one) {
    return one.status == Status::interrupted && one.marginals.empty();
  };
  if (report.lacks_details() || (!results.empty() && std::ranges::all_of(results, stopped)))
    return status;
  for (const auto& [option, write] : {std::pair{"--marginals", &write_marginals},
                                      {"--factor-marginals", &write_factor_marginals},
                                      {"--local-marginals", &write_local_marginals}}) {
    if (const std::optional<std::string> file = arguments.text(option))
      save(arguments, *file, [&, &writer = write](const auto& draft) { writer(draft, results); });
  }
  return status;
}

}  // namespace cavity::program
