// The stochastic block model. A neighbor of a vertex in group a is in group b with a probability
// proportional to c_ab n_b. With equal groups that is the Potts channel.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "host/models/channels/channel.hpp"
#include "host/models/spins/potts.hpp"

namespace cavity {
namespace {

/// The strongest signal that the varied parameter can give is this ε.
void end_axis_at(double eps, Problem& problem) {
  Axis axis = problem.rule_axis.value_or(Axis{});
  problem.facts.never_solvable = eps == axis.origin;
  if (problem.facts.never_solvable) {
    axis.linear.reset();
  } else {
    axis.limit = eps;
  }
  problem.rule_axis = axis;
}

/// `cin` or `cout` is solved for through their ratio, at a mean degree that is held fixed.
Problem vary_affinity(const Setting& setting, int q, double kept) {
  const bool inner = setting.vary == "cin";
  const double other = setting.need(inner ? "cout" : "cin");
  if (setting.own_ensemble) {
    throw InputError(fmt::format(
        "`vary` {} needs an ensemble, such as `poisson`, to fix the mean degree", setting.vary));
  }
  if (other == 0)
    throw InputError(fmt::format("`vary` {} changes nothing while the other is 0", setting.vary));
  const PottsChannel start{q, 1 - 1.0 / q, setting.antiferro(), false};
  Problem problem = potts_problem(start, setting);
  end_axis_at(start.uninformative() + kept * (start.axis().limit - start.uninformative()), problem);
  problem.express = [=](std::string_view, double noisy) -> std::optional<double> {
    const double eps = start.uninformative() + (noisy - start.uninformative()) / kept;
    const double inside = (q - 1) * (1 - eps);
    if (kept == 0 || eps < 0 || eps > 1 || (inner ? eps : inside) == 0) return std::nullopt;
    return other * (inner ? inside / eps : eps / inside);
  };
  return problem;
}

Problem build_equal_groups(const Setting& setting) {
  const int q = static_cast<int>(setting.need("q"));
  const double kept = 1 - setting.get("noise").value_or(0);
  if (setting.vary == "cin" || setting.vary == "cout") return vary_affinity(setting, q, kept);
  const double inside = setting.need("cin");
  const double outside = (q - 1) * setting.need("cout");
  if (inside + outside == 0) throw InputError("`cin` and `cout` cannot both be 0");
  const double uninformative = 1 - 1.0 / q;
  const double clean = outside / (inside + outside);
  if (setting.antiferro() && clean < uninformative) {
    throw InputError("`antiferro` needs `cin` of at most `cout`");
  }
  const bool varied = setting.vary == "noise";
  const double eps = varied ? uninformative : kept * clean + (1 - kept) * uninformative;
  Problem problem = potts_problem({q, eps, clean > uninformative, eps == 0 || eps == 1}, setting);
  if (!varied) return problem;
  end_axis_at(inside == setting.need("cout") ? uninformative : clean, problem);
  problem.express = [=](std::string_view, double noisy) {
    return (clean - noisy) / (clean - uninformative);
  };
  return problem;
}

Problem build_block_model(const Setting& setting) {
  if (!setting.model.tables) return build_equal_groups(setting);
  for (const char* name : {"q", "cin", "cout", "antiferro"}) {
    if (setting.get(name) || setting.vary == name) {
      throw InputError(fmt::format("`affinity` gives the whole model, so {} does not apply", name));
    }
  }
  return noisy_channel_problem(setting.model.tables, setting);
}

std::optional<double> own_degree(const Model& model) {
  if (model.tables) return model.tables->mean_degree;
  // Whatever is missing is reported when the model is built.
  const auto value = [&](const char* name) {
    return model.values.contains(name) ? model.values.at(name) : 1;
  };
  return (value("cin") + (value("q") - 1) * value("cout")) / value("q");
}

Blocks clean_blocks(const Point& point) {
  if (const auto& tables = point.model.tables) {
    for (const char* name : {"q", "cin", "cout"}) {
      if (point.get(name))
        throw InputError(
            fmt::format("`affinity` gives the whole model, so `{}` does not apply", name));
    }
    Blocks blocks{tables->broadcast.law, tables->broadcast.kernels.front().rows};
    for (auto& row : blocks.affinity) {
      for (std::size_t b = 0; b < row.size(); ++b)
        row[b] *= tables->mean_degree.value_or(1) / blocks.sizes[b];
    }
    return blocks;
  }
  const auto q = static_cast<std::size_t>(need(point, "q"));
  if (q > kernels::max_alphabet)
    throw InputError(fmt::format("`q` may be at most {} for sbm", kernels::max_alphabet));
  Blocks blocks{std::vector(q, 1 / static_cast<double>(q)),
                Matrix(q, std::vector(q, need(point, "cout")))};
  for (std::size_t a = 0; a < q; ++a) blocks.affinity[a][a] = need(point, "cin");
  return blocks;
}

void weights(const Point& point, Disorder& /*disorder*/, Specification& model) {
  const Blocks blocks = blocks_of(point);
  model.set_states(point.model.tables ? Specification::Node::matrix : Specification::Node::potts,
                   static_cast<int>(blocks.sizes.size()));
  model.prior = logs_of({blocks.sizes}).front();
  model.affinity = blocks.affinity;
  if (point.model.tables) {
    model.log_matrix = logs_of(blocks.affinity);
  } else {
    model.same = std::log(blocks.affinity[0][0]);
    model.other = std::log(blocks.affinity[0][1]);
  }
}

Model read_tables(const Texts& texts, const Notice& notice) {
  return BlockModel{
      .affinity = read_table(texts, "affinity",
                             [&](const auto& file) { return read_affinity(file, notice); }),
      .priors = read_priors(texts)};
}

}  // namespace

Blocks blocks_of(const Point& point) {
  Blocks blocks = clean_blocks(point);
  double mean = 0;
  for (std::size_t a = 0; a < blocks.sizes.size(); ++a) {
    for (std::size_t b = 0; b < blocks.sizes.size(); ++b)
      mean += blocks.sizes[a] * blocks.sizes[b] * blocks.affinity[a][b];
  }
  if (mean == 0) throw InputError("`cin` and `cout` cannot both be 0");
  const double wanted = point.get("poisson").value_or(2 * point.get("alpha").value_or(mean / 2));
  const double noise = point.get("noise").value_or(0);
  for (auto& row : blocks.affinity) {
    for (double& entry : row) entry = ((1 - noise) * entry / mean + noise) * wanted;
  }
  return blocks;
}

Description describe_block_model() {
  using namespace parameter;
  return {.name = "sbm",
          .parameters = {q,
                         only(tree, antiferro),
                         {"cin", real, 0, huge, "n times the chance of an edge within a group"},
                         {"cout", real, 0, huge, "n times the chance of an edge between groups"},
                         noise,
                         {"affinity", file, 0, 0,
                          "A block model: n times the chance of an edge between two groups"},
                         priors},
          .default_vary = "poisson",
          .build = build_block_model,
          .own_degree = own_degree,
          .instance = {.weights = weights, .groups = blocks_of, .always_planted = true},
          .read_tables = read_tables};
}

BlockModel::operator Model() const {
  if (affinity.empty() && !priors.empty()) {
    throw InputError(
        "`priors` needs `affinity`: with `cin` and `cout`, unequal groups have unequal mean "
        "degrees");
  }
  Model model = named("sbm", {{"q", q},
                              {"cin", cin},
                              {"cout", cout},
                              {"noise", noise},
                              {"antiferro", flag_value(antiferro)}});
  if (!affinity.empty()) model.tables = block_tables(affinity, priors);
  return observed(model, *this);
}

}  // namespace cavity
