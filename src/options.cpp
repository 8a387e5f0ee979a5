#include "src/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "cavity/errors.hpp"
#include "cavity/text.hpp"
#include "cavity/threshold.hpp"

namespace cavity::program {
namespace {

std::string option_name(const Parameter& parameter) { return fmt::format("--{}", parameter.name); }

/// What `read` makes of the file that the option names; nothing if it is not given.
template <class Contents>
Contents read_file(const Arguments& arguments, const std::string& option,
                   Contents (*read)(const std::filesystem::path&, const Notice&)) {
  const std::optional<std::string> name = arguments.text(option);
  return name ? naming(option, [&] { return read(*name, arguments.notice()); }) : Contents();
}

DegreeLaw read_law(const Arguments& arguments, const std::string& option) {
  const std::optional<std::string> text = arguments.text(option);
  std::error_code ignored;
  if (text && !std::filesystem::exists(*text, ignored)) return parse_degree_law(*text, option);
  return read_file(arguments, option, read_degree_law);
}

std::vector<double> read_priors(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("--priors");
  if (!text) return {};
  std::vector<double> priors;
  for (const std::string_view word : split(*text, ",")) {
    const std::optional<double> prior = parse_number(word);
    if (!prior) {
      throw InputError(
          fmt::format("--priors takes a probability per state, as in 0.3,0.7, not '{}'", *text));
    }
    priors.push_back(*prior);
  }
  return priors;
}

std::vector<double> read_values(const Parameter& parameter, const std::string& text) {
  if (parameter.type == Parameter::Type::flag) return {1};
  if (parameter.type != Parameter::Type::choice) return parse_scan(text, option_name(parameter));
  const std::vector<std::string> names(parameter.choices.begin(), parameter.choices.end());
  std::vector<double> values;
  for (const std::string_view word : split(text, ","))
    values.push_back(static_cast<double>(choose(option_name(parameter), word, names)));
  return values;
}

Option option_of(const Parameter& parameter) {
  constexpr std::array values{"INTEGERS", "NUMBERS", "", "NAMES"};
  return {option_name(parameter), values.at(static_cast<std::size_t>(parameter.type)),
          std::string(parameter.help),
          parameter.owner == Parameter::Owner::model
              ? "Model (a number may be a list 5,7,10 or a range 0.2:0.3:11)"
              : "Ensemble",
          std::string(parameter.usual)};
}

std::vector<std::string> models_for(Parameter::Use use) {
  return use == Parameter::Use::tree ? model_names() : instance_model_names();
}

/// The model with its tables, and none of its numbers yet.
Model read_model(const Arguments& arguments, Parameter::Use use) {
  const std::vector<std::string> models = models_for(use);
  const std::optional<std::string> word = arguments.text("model");
  if (!word) throw InputError(fmt::format("name a model: {}", fmt::join(models, ", ")));
  const std::string& name = models[choose("the model", *word, models)];
  for (const auto& [option, owners] : {std::pair<std::string, std::string>{"--matrix", "channel"},
                                       {"--kernels", "channel"},
                                       {"--affinity", "sbm"},
                                       {"--priors", "channel and sbm"}}) {
    if (arguments.text(option) && owners.find(name) == std::string::npos) {
      throw InputError(fmt::format("{} applies to {}, not to {}", option, owners, name));
    }
  }
  if (name == "channel") {
    const auto kernels =
        +[](const std::filesystem::path& file, const Notice&) { return read_kernels(file); };
    return Channel{read_file(arguments, "--matrix", read_matrix),
                   read_file(arguments, "--kernels", kernels), read_priors(arguments)};
  }
  if (name == "sbm") {
    return BlockModel{.affinity = read_file(arguments, "--affinity", read_affinity),
                      .priors = read_priors(arguments)};
  }
  return {name};
}

}  // namespace

std::vector<Option> join(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::vector<Option> without(std::vector<Option> options, const std::vector<std::string>& names) {
  std::erase_if(options,
                [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return options;
}

std::vector<Option> parameter_options(const std::vector<std::string_view>& names) {
  std::vector<Option> options;
  for (const Parameter& parameter : parameters()) {
    if (std::ranges::count(names, parameter.name) > 0) options.push_back(option_of(parameter));
  }
  return options;
}

std::vector<Option> point_options(Parameter::Use use) {
  const std::string ensemble = "Ensemble";
  std::vector<Option> options{
      {"model", "NAME", fmt::to_string(fmt::join(models_for(use), ", ")), "Positionals"}};
  for (const Parameter& parameter : parameters()) {
    if (parameter.use == Parameter::Use::any || parameter.use == use)
      options.push_back(option_of(parameter));
  }
  const std::string tables = "Tables";
  return join({options,
               {{"--degrees", "LAW", "The graph's degree law: 2:0.5,3:0.5 or a file", ensemble},
                {"--offspring", "LAW", "The tree's offspring law: 1:0.5,3:0.5 or a file", ensemble},
                {"--matrix", "FILE", "A channel, with a row per parent state", tables},
                {"--kernels", "FILE", "A mixture of one-to-many kernels, in TOML", tables},
                {"--affinity", "FILE",
                 "A block model: n times the chance of an edge between two groups", tables},
                {"--priors", "LIST", "The groups' sizes, or the root's law for a channel: 0.3,0.7",
                 tables}}});
}

std::vector<Point> read_points(const Arguments& arguments, Parameter::Use use) {
  const Point base{read_model(arguments, use),
                   {.degrees = read_law(arguments, "--degrees"),
                    .offspring = read_law(arguments, "--offspring")}};
  std::vector<ScanAxis> axes;
  for (const Parameter& parameter : parameters()) {
    const std::optional<std::string> text = arguments.text(option_name(parameter));
    if (!text) continue;
    axes.emplace_back(parameter.name, read_values(parameter, *text));
  }
  return scan(base, axes);
}

std::vector<Point> read_points_of(const std::string& model, Arguments arguments) {
  arguments.given["model"] = model;
  return read_points(arguments, Parameter::Use::instance);
}

Model named_model(const Arguments& arguments) {
  return {lower_case(arguments.text("model").value_or(""))};
}

Option vary_option() {
  return {
      "--vary",
      "NAME",
      "The option to solve for (default: eps, beta, fugacity, noise, poisson or alpha, by model)",
      "Options",
      "",
      [](const Arguments& arguments, const std::string& text) {
        return text.empty() ? default_vary(named_model(arguments)) : text;
      }};
}

Option root_option() {
  return {"--root", "WHICH",
          "The root's children follow the offspring law (default) or are a vertex's degree: "
          "offspring or vertex",
          "Options", "offspring"};
}

Root read_root(const Arguments& arguments) {
  return static_cast<Root>(arguments.choice("--root", {"offspring", "vertex"}));
}

std::uint64_t read_seed(const Arguments& arguments, const std::string& option) {
  const std::string text = arguments.text(option).value_or("1");
  std::uint64_t seed = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(text.data(), end, seed);
  if (error != std::errc() || stop != end) {
    throw InputError(fmt::format("{} takes an integer from 0 to 2^64 - 1, not '{}'", option, text));
  }
  return seed;
}

std::vector<Option> run_options() {
  const std::string group = "Running";
  return {
      {"--backend", "NAME", "auto (default), cuda, cpu or reference", group},
      {"--threads", "N", "CPU threads (default: all)", group},
      {"--seed", "N", "The same seed and options give the same results (default: 1)", group, "1"},
      {"--population", "N", "Posteriors in one population (default: chosen for the task)", group},
      {"--replicas", "N",
       "Independent populations, starts or chains (default: chosen for the task)", group},
      {"--memory", "GB", "Memory for populations or messages (default: what there is)", group},
      {"--checkpoint", "DIR", "Keep finished work here; the same command then resumes", group},
      {"--max-time", "TIME", "Stop with the best estimates so far: seconds, or as in 90m or 12h",
       group}};
}

RunOptions read_run_options(const Arguments& arguments) {
  RunOptions options{.backend = static_cast<Backend>(
                         arguments.choice("--backend", {"auto", "cuda", "cpu", "reference"})),
                     .threads = arguments.small_integer("--threads"),
                     .seed = read_seed(arguments, "--seed"),
                     .population = arguments.integer("--population"),
                     .replicas = arguments.small_integer("--replicas")};
  if (const std::optional<double> gigabytes = arguments.number("--memory")) {
    if (*gigabytes <= 0 || *gigabytes > 1e6) {
      throw InputError(
          fmt::format("--memory must be above 0 and at most 1e6 GB, not {}", *gigabytes));
    }
    options.memory = static_cast<std::size_t>(*gigabytes * 1e9);
  }
  return options;
}

}  // namespace cavity::program
