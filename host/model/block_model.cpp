// The stochastic block model. A neighbor of a vertex in group a is in group b with a probability
// proportional to c_ab n_b. With equal groups that is the Potts channel.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "host/model/channel.hpp"
#include "host/model/potts.hpp"

namespace cavity {
namespace {

/// The strongest signal that the varied parameter can give is this ε.
void end_axis_at(double eps, Problem& problem) {
  Axis axis = problem.rule_axis.value_or(Axis{});
  problem.never_solvable = eps == axis.origin;
  if (problem.never_solvable) {
    axis.linear.reset();
  } else {
    axis.limit = eps;
  }
  problem.rule_axis = axis;
}

/// `--cin` or `--cout` is solved for through their ratio, at a mean degree that is held fixed.
Problem vary_affinity(const Setting& setting, int q, double kept) {
  const bool inner = setting.vary == "cin";
  const double other = setting.need(inner ? "cout" : "cin");
  if (setting.own_ensemble) {
    throw InputError(fmt::format(
        "--vary {} needs an ensemble, such as --poisson, to fix the mean degree", setting.vary));
  }
  if (other == 0)
    throw InputError(fmt::format("--vary {} changes nothing while the other is 0", setting.vary));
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
  if (inside + outside == 0) throw InputError("--cin and --cout cannot both be 0");
  const double uninformative = 1 - 1.0 / q;
  const double clean = outside / (inside + outside);
  if (setting.antiferro() && clean < uninformative) {
    throw InputError("--antiferro needs --cin of at most --cout");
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
      throw InputError(fmt::format("--affinity gives the whole model, so {} does not apply", name));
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

}  // namespace

Description describe_block_model() {
  return {
      "sbm", {"q", "cin", "cout", "antiferro", "noise"}, "poisson", build_block_model, own_degree};
}

}  // namespace cavity
