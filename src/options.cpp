#include "src/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "cavity/errors.hpp"
#include "cavity/threshold.hpp"
#include "host/io/text.hpp"

namespace cavity::program {
namespace {

std::string option_name(const Parameter& parameter) { return fmt::format("--{}", parameter.name); }

DegreeLaw read_law(const Arguments& arguments, const std::string& option) {
  const std::optional<std::string> text = arguments.text(option);
  std::error_code ignored;
  if (!text) return {};
  if (!std::filesystem::exists(*text, ignored)) return parse_degree_law(*text, option);
  return naming(option, [&] { return read_degree_law(*text, arguments.notice()); });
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
  constexpr std::array values{"INTEGERS", "NUMBERS", "", "NAMES", "FILE", "LIST"};
  const char* group = parameter.of_ensemble
                          ? "Ensemble"
                          : "Model (a number may be a list 5,7,10 or a range 0.2:0.3:11)";
  return {option_name(parameter), values.at(static_cast<std::size_t>(parameter.type)),
          std::string(parameter.help), parameter.type >= Parameter::Type::file ? "Tables" : group,
          std::string(parameter.usual)};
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
  const std::vector<Parameter> all = parameters();
  std::vector<Option> options;
  options.reserve(names.size());
  for (const std::string_view name : names)
    options.push_back(option_of(*std::ranges::find(all, name, &Parameter::name)));
  return options;
}

std::vector<Option> point_options(Calculation calculation,
                                  const std::set<std::string_view>& refused) {
  std::vector<Option> options{
      {"model", "NAME", fmt::to_string(fmt::join(model_names(calculation), ", ")), "Positionals"}};
  // The others are read too, so that the library can say where they apply.
  for (const bool hidden : {false, true}) {
    for (const Parameter& parameter : parameters(hidden ? Calculation::any : calculation)) {
      const auto known = std::ranges::find(options, option_name(parameter), &Option::name);
      if (known == options.end()) {
        options.emplace_back(option_of(parameter)).hidden =
            hidden || refused.contains(parameter.name);
      } else if (!hidden) {
        known->help += fmt::format(". {}", parameter.help);
      }
    }
  }
  return join(
      {options,
       {{"--degrees", "LAW", "The graph's degree law: 2:0.5,3:0.5 or a file", "Ensemble"},
        {"--offspring", "LAW", "The tree's offspring law: 1:0.5,3:0.5 or a file", "Ensemble"}}});
}

std::vector<Point> read_points(const Arguments& arguments, const std::string& usual_model) {
  Model model = named_model(arguments);
  if (model.name.empty()) model.name = usual_model;
  if (model.name.empty()) throw InputError("name a model; --help lists them");
  // The model's own come first, and in its order.
  std::vector<Parameter> all = parameters(model);
  std::ranges::copy(parameters(), std::back_inserter(all));
  Texts tables;
  std::vector<ScanAxis> axes;
  for (const Parameter& parameter : all) {
    const std::optional<std::string> text = arguments.text(option_name(parameter));
    if (!text || std::ranges::count(axes, parameter.name, &ScanAxis::first) > 0) continue;
    if (parameter.type >= Parameter::Type::file) {
      tables.emplace(parameter.name, *text);
    } else {
      axes.emplace_back(parameter.name, read_values(parameter, *text));
    }
  }
  return scan({read_model(model.name, tables, arguments.notice()),
               {.degrees = read_law(arguments, "--degrees"),
                .offspring = read_law(arguments, "--offspring")}},
              axes);
}

std::string first_model_for(const Arguments& arguments, Calculation calculation) {
  for (const std::string& name : model_names(calculation)) {
    const std::vector<Parameter> own = parameters({name});
    const auto fits = [&](const Parameter& one) {
      return !arguments.text(option_name(one)) ||
             std::ranges::count(own, one.name, &Parameter::name) > 0;
    };
    if (std::ranges::all_of(parameters(), fits)) return name;
  }
  return {};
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
      {"--no-shortcuts", "", "On trees, measure even what a closed form gives, as a check", group},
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
                     .replicas = arguments.small_integer("--replicas"),
                     .shortcuts = !arguments.text("--no-shortcuts")};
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
