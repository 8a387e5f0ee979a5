#include "host/models/channels/channel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cavity/errors.hpp"
#include "host/io/text.hpp"
#include "host/reference/rules.hpp"
#include "kernels/population/rules/channel.hpp"

namespace cavity {
namespace {

void append_end(const Broadcast& end, std::vector<double>& table) {
  for (int x = 0; x < end.states(); ++x) {
    for (const Kernel& kernel : end.kernels) {
      for (const double entry : kernel.rows[x]) table.push_back(kernel.weight * entry);
    }
  }
  table.insert(table.end(), end.law.begin(), end.law.end());
  table.insert(table.end(), end.root_law.begin(), end.root_law.end());
}

bool has_zero(const Broadcast& broadcast) {
  return std::ranges::any_of(broadcast.kernels, [](const Kernel& kernel) {
    return std::ranges::any_of(kernel.rows,
                               [](const auto& row) { return std::ranges::min(row) == 0; });
  });
}

/// The mean tilted marginal is known only where a symmetry makes it uniform. Without that
/// knowledge nothing can hold back the noise, which grows if (mean children) × |λ₂| > 1.
bool can_balance(const Broadcast& inside, double transmission, const Setting& setting) {
  if (setting.observer.tilt == 0 || inside.homogeneous()) return true;
  const double growth = setting.offspring.mean * std::sqrt(inside.branching() * transmission);
  if (growth < 1 && setting.vary.empty()) return false;
  throw InputError(
      "`tilt` needs a channel whose states are all alike, or else a weak one, with (mean children) "
      "× |second eigenvalue| below 1: the population would be unstable. `reveal` has no such "
      "limit");
}

void weights(const Point& point, Disorder& /*disorder*/, Specification& model) {
  const auto& tables = point.model.tables;
  if (!tables || !tables->broadcast.is_matrix())
    throw InputError("channel needs `matrix` on an instance");
  if (!tables->priors.empty())
    throw InputError("`priors` is the law of a tree's root, and a graph has none");
  Matrix rows =
      mix(tables->broadcast, tables->broadcast.pure_noise(), point.get("noise").value_or(0))
          .kernels.front()
          .rows;
  for (std::size_t x = 0; x < rows.size(); ++x) {
    for (std::size_t y = 0; y < x; ++y) {
      if (std::abs(rows[x][y] - rows[y][x]) > 1e-3 * (rows[x][y] + rows[y][x])) {
        throw InputError(
            fmt::format("`matrix` must be symmetric on a graph, but row {} and column {} differ",
                        x + 1, x + 1));
      }
      rows[x][y] = rows[y][x] = (rows[x][y] + rows[y][x]) / 2;
    }
  }
  model.set_states(Specification::Node::matrix, static_cast<int>(rows.size()));
  model.log_matrix = logs_of(rows);
}

Model read_tables(const Texts& texts, const Notice& notice) {
  return Channel{
      read_table(texts, "matrix", [&](const auto& file) { return read_matrix(file, notice); }),
      read_table(texts, "kernels", read_kernels), read_priors(texts)};
}

}  // namespace

Problem channel_problem(const ChannelLine& line, double control, double transmission,
                        const Setting& setting) {
  const Broadcast here = line.at(control);
  // No control of this value makes a channel special.
  const Broadcast inside = line.at(0.5 * std::numbers::inv_sqrt3);
  const int q = here.states();
  kernels::ChannelParameters given{.q = q,
                                   .hard = line.hard,
                                   .balanced = can_balance(inside, transmission, setting),
                                   .view = setting.observer.view(),
                                   .field = line.field};
  for (const Kernel& kernel : here.kernels) {
    given.children.at(given.kernels++) = here.children(kernel);
    given.widest = std::max(given.widest, here.children(kernel));
    given.tuples += static_cast<int>(kernel.rows.front().size());
  }
  std::vector<double> table;
  append_end(line.first, table);
  append_end(line.last, table);
  const int distinct = setting.observer.informs() ? q : inside.distinguishable_states();
  return {.rule = kernels::bind_rule(rules::channel{}, given, table),
          .control = control,
          .inputs = {setting.offspring},
          .reference = reference::channel(line.at, given.balanced, setting.observer),
          .family = Family::channel,
          .facts = {.max_order = std::max(1, distinct - 1) / static_cast<double>(q),
                    .transmission = transmission,
                    .branching = here.branching(),
                    .broadcast = line.at,
                    .hard = has_zero(here),
                    .never_solvable = distinct == 1,
                    .prior_accuracy = std::ranges::max(here.root_law),
                    .arithmetic = line.field.children > 0
                                      ? 1
                                      : std::max(1.0, given.tuples / 8.0 / given.widest)}};
}

Problem noisy_channel_problem(const std::shared_ptr<const Tables>& tables, const Setting& setting) {
  if (std::ranges::min(tables->broadcast.law) < 1e-12) {
    throw InputError(
        "a state of the channel has a stationary probability below 1e-12, which float messages "
        "cannot follow");
  }
  const double noise = setting.vary == "noise" ? 1 : setting.get("noise").value_or(0);
  const auto at = [tables](double share) {
    return mix(tables->broadcast, tables->broadcast.pure_noise(), share);
  };
  Problem problem = channel_problem({at, tables->broadcast, tables->broadcast.pure_noise()}, noise,
                                    tables->transmission * (1 - noise) * (1 - noise), setting);
  Axis axis{.origin = 1, .limit = 0};
  const double growth = tables->transmission * setting.offspring.mean;
  if (growth > 0) axis.linear = 1 - 1 / std::sqrt(growth);
  problem.rule_axis = axis;
  problem.express = [](std::string_view, double share) { return share; };
  problem.facts.has_complexity = tables->exchangeable;
  problem.facts.linear_matrix = tables->broadcast.is_matrix();
  if (noise == 1 && setting.vary != "noise") problem.facts.never_solvable = true;
  return problem;
}

std::vector<double> read_priors(const Texts& texts) {
  if (!texts.contains("priors")) return {};
  const std::string& text = texts.at("priors");
  std::vector<double> priors;
  for (const std::string_view word : split(text, ",")) {
    const std::optional<double> prior = parse_number(word);
    if (!prior) {
      throw InputError(
          fmt::format("`priors` takes a probability per state, as in 0.3,0.7, not '{}'", text));
    }
    priors.push_back(*prior);
  }
  return priors;
}

Description describe_channel() {
  return {
      .name = "channel",
      .parameters = {parameter::noise,
                     {"matrix", parameter::file, 0, 0, "A channel, with a row per parent state"},
                     {"kernels", parameter::file, 0, 0, "A mixture of one-to-many kernels, in TOML",
                      parameter::tree},
                     parameter::priors},
      .default_vary = "noise",
      .build =
          [](const Setting& setting) {
            if (!setting.model.tables) throw InputError("channel needs `matrix` or `kernels`");
            return noisy_channel_problem(setting.model.tables, setting);
          },
      .instance = {weights},
      .read_tables = read_tables};
}

Channel::operator Model() const {
  if (matrix.empty() == kernels.empty())
    throw InputError("channel needs one of `matrix` and `kernels`");
  Model model = observed(named("channel", {{"noise", noise}}), *this);
  model.tables = matrix.empty() ? channel_tables(kernels, priors, "`kernels`")
                                : channel_tables({{1, matrix}}, priors, "`matrix`");
  return model;
}

}  // namespace cavity
