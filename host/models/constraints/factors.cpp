// Any factor graph, from a file.
#include "host/models/constraints/constraint.hpp"

namespace cavity {

void factor_weights(const Point& point, Disorder& disorder, Specification& model) {
  const double beta = read_beta(point).value_or(INFINITY);
  model.same = -beta;
  model.evidence = disorder.options.evidence;
  for (std::size_t variable = 0; variable < model.evidence.size(); ++variable) {
    if (model.evidence[variable] >= model.states(variable))
      throw InputError("the evidence names a state that there is not");
  }
  if (!std::isfinite(beta)) return;
  model.beta = beta;
  for (std::size_t factor = 0; factor < model.factors(); ++factor) {
    if (model.kind(factor) == Specification::Node::table)
      throw InputError("`beta` softens clauses and parity checks, and these factors are tables");
  }
}

Description describe_factors() {
  return {.name = "factors",
          .parameters = {parameter::beta, parameter::temperature},
          .instance = {.weights = factor_weights, .on_factors = true}};
}

Factors::operator Model() const {
  return named("factors", {{"beta", beta}, {"temperature", temperature}});
}

}  // namespace cavity
