#include "src/instances.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "cavity/text.hpp"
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
                   Values (*read)(const std::filesystem::path&, const Instance&)) {
  const std::optional<std::string> file = arguments.text(option);
  if (!file) return;
  const std::shared_ptr<const Instance> instance = labeled_instance(request, option);
  values = naming(option, [&] { return read(*file, *instance); });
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
          "Instance"};
}

FileFormat read_file_format(const Arguments& arguments, const std::string& option) {
  return static_cast<FileFormat>(arguments.choice(option, file_format_names()));
}

ReadOptions read_read_options(const Arguments& arguments) {
  return {read_file_format(arguments, "--file-format"), arguments.text("--multigraph").has_value()};
}

std::vector<Option> instance_options() {
  const std::string group = "Instance";
  return join(
      {point_options(Parameter::Use::instance),
       {{"--graph", "FILE", "The graph, in place of an ensemble", group},
        {"--factors", "FILE", "A factor graph, in place of a model and an ensemble", group},
        file_format_option(),
        {"--evidence", "FILE", "Observed states of a factor graph, in UAI's format", group},
        {"--fields", "FILE", "A label and an Ising field in each row", group},
        {"--truth", "FILE", "A label and a class in each row, for accuracy and a planted start",
         group},
        {"--graph-seed", "N", "Of the graph, its couplings and its fields (default: 1)", group},
        {"--instances", "N", "Average over this many instances", group},
        {"--marginals", "FILE", "Write each variable's marginal, as CSV", "Output"},
        {"--factor-marginals", "FILE", "Write each edge's or factor's marginal, as CSV", "Output"},
        {"--local", "LABELS", "The variables whose joint marginal is wanted: 3,4,7", "Output"},
        {"--local-marginals", "FILE", "Write that marginal, as CSV", "Output"}}});
}

InstanceRequest read_instance_request(Arguments arguments) {
  const bool factors = arguments.text("--factors").has_value();
  if (factors && arguments.text("--graph"))
    throw InputError("--graph and --factors are two instances; give one");
  if (factors) arguments.given.try_emplace("model", "factors");
  InstanceRequest request{read_points(arguments, Parameter::Use::instance),
                          {.graph_seed = read_seed(arguments, "--graph-seed"),
                           .instances = arguments.small_integer("--instances").value_or(1)}};
  const std::string option = factors ? "--factors" : "--graph";
  if (const std::optional<std::string> file = arguments.text(option)) {
    const ReadOptions options = read_read_options(arguments);
    request.on.instance =
        std::make_shared<Instance>(naming(option, [&] { return read_instance(*file, options); }));
  }
  read_by_label(arguments, "--evidence", request, request.on.evidence, read_evidence);
  read_by_label(arguments, "--fields", request, request.on.fields, read_fields);
  read_by_label(arguments, "--truth", request, request.on.truth, read_truth);
  read_wanted_marginals(arguments, request);
  return request;
}

int report_inferences(const Arguments& arguments, const Report& report,
                      std::span<const Inference> results) {
  const int status = report.finish(to_rows(results));
  for (const auto& [option, write] : {std::pair{"--marginals", &write_marginals},
                                      {"--factor-marginals", &write_factor_marginals},
                                      {"--local-marginals", &write_local_marginals}}) {
    if (const std::optional<std::string> file = arguments.text(option))
      save(arguments, *file, [&, &writer = write](const auto& draft) { writer(draft, results); });
  }
  return status;
}

}  // namespace cavity::program
