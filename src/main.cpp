#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>
#include <new>

#include "cavity/errors.hpp"
#include "cavity/run.hpp"
#include "src/cluster.hpp"
#include "src/command.hpp"
#include "src/settings.hpp"

namespace cavity::program {
namespace {

const CLI::App* declare(CLI::App& app, const Command& command) {
  const std::size_t space = command.name.find(' ');
  CLI::App* parent = &app;
  if (space != std::string::npos) {
    const std::string group = command.name.substr(0, space);
    if (app.get_subcommands([&](const CLI::App* one) { return one->get_name() == group; })
            .empty()) {
      app.add_subcommand(group)->require_subcommand(1);
    }
    parent = app.get_subcommand(group);
  }
  CLI::App& parser = *parent->add_subcommand(command.name.substr(space + 1));
  for (const Option& option : command.options) {
    if (option.name.starts_with("--")) known_options().insert(option.name);
    if (option.value.empty()) {
      parser.add_flag(option.name)->disable_flag_override();
    } else {
      parser.add_option(option.name)->type_name(option.value);
    }
  }
  return &parser;
}

/// Commands without a checkpoint have no work to share.
int run_command(const Command& command, Arguments arguments) {
  if (command.name != "devices") refuse_lone_tasks(arguments.cluster);
  agree_on_settings(arguments, command);
  if (std::ranges::count(command.options, "--checkpoint", &Option::name) == 0) {
    if (arguments.cluster.rank > 0) return exit_status::ok;
    arguments.cluster = {};
  }
  open_checkpoint(arguments, command);
  return command.run(arguments);
}

int run(int argc, char** argv) {
  const Cluster cluster = join_cluster();
  std::vector commands{threshold_command(), reconstruct_command(), rs_command(),
                       survey_command(),    bounds_command(),      bp_command(),
                       exact_command(),     sample_command(),      peel_command(),
                       solve_command(),     reproduce_command(),   bench_command(),
                       devices_command()};
  std::ranges::move(theory_commands(), std::back_inserter(commands));
  std::ranges::move(graph_commands(), std::back_inserter(commands));
  CLI::App app("", "cavity");
  app.formatter_fn([&](const CLI::App* asked, const std::string&, CLI::AppFormatMode) {
    std::string name;
    for (; asked != &app; asked = asked->get_parent())
      name.insert(0, asked->get_name() + (name.empty() ? "" : " "));
    return help_text(commands, name);
  });
  app.set_version_flag("--version", "cavity " + version());
  app.require_subcommand(0, 1);
  std::map<std::string, const CLI::App*> parsers;
  for (const Command& command : commands) parsers[command.name] = declare(app, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return cluster.rank > 0 ? exit_status::ok : app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + ". See --help");
  }

  for (const Command& command : commands) {
    const CLI::App& parser = *parsers.at(command.name);
    if (!parser.parsed()) continue;
    Arguments arguments{.command_line = "cavity", .cluster = cluster};
    for (const char* word : std::span(argv, argc).subspan(1)) {
      arguments.command_line += std::string(" ") + word;
    }
    for (const Option& option : command.options) {
      const CLI::Option& found = *parser.get_option(option.name);
      if (found.count() > 0) arguments.given[option.name] = found.results().front();
    }
    return run_command(command, arguments);
  }
  std::cerr << app.help();
  return exit_status::bad_input;
}

int complain(const char* message, int status) {
  if (reports_failure()) std::cerr << "cavity: " << spell_options(message) << '\n';
  return status;
}

int run_or_complain(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const cavity::InputError& error) {
    return complain(error.what(), exit_status::bad_input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory; lower --population or --threads", exit_status::failure);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_status::failure);
  }
}

}  // namespace
}  // namespace cavity::program

int main(int argc, char** argv) {
  // The next file to be opened would take the place of a closed stream, and be printed into. With
  // this in its place, printing still fails.
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/full", O_WRONLY);
  }
  // A file that grows past its limit is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = cavity::program::run_or_complain(argc, argv);
  cavity::program::leave_cluster(status);
  return status;
}
