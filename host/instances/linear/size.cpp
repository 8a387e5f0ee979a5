#include "host/instances/linear/size.hpp"

#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "cavity/xorsat.hpp"
#include "host/models/description.hpp"

namespace cavity {

System::operator Ensemble() const {
  Ensemble ensemble;
  for (const auto& [name, value] :
       {std::pair{"equations", equations}, {"variables", variables}, {"alpha", alpha}}) {
    if (value) ensemble.values[name] = *value;
  }
  return ensemble;
}

SystemSize system_size(const Point& point) {
  const Description& model = check_point(point, Calculation::any);
  const auto arity = static_cast<int>(need(point, "arity"));
  if (model.instance.constraint != FactorKind::parity || point.model.values.size() > 1)
    throw InputError("a linear system is xorsat, with only an `arity`");
  const System given{point.get("equations"), point.get("variables"), point.get("alpha")};
  if (Ensemble(given).values.size() != 2 || point.ensemble.values.size() != 2)
    throw InputError("give two of `equations`, `variables` and `alpha`");
  const double alpha = given.alpha.value_or(1);
  // ⌊N/α⌋, where a quotient that should be whole may have been rounded down.
  const double variables =
      given.variables.value_or(std::floor(given.equations.value_or(0) / alpha * (1 + 1e-14)));
  const double equations = given.equations.value_or(std::round(alpha * variables));
  if (std::min(equations, variables) < 1 || std::max(equations, variables) > max_vertices) {
    throw InputError(
        fmt::format("`alpha` {} gives {} equations in {} variables, and each must be from 1 to 1e9",
                    alpha, equations, variables));
  }
  return {arity, static_cast<std::uint32_t>(equations), static_cast<std::uint32_t>(variables)};
}

Instance generate_system(const Point& point, std::uint64_t graph_seed) {
  Point plain = point;
  if (point.get("degree")) {
    if (point.get("equations") || point.get("alpha"))
      throw InputError("`degree` goes with `variables`, and not with `equations` or `alpha`");
    plain.set("n", need(point, "variables"));
    plain.ensemble.values.erase("variables");
  } else {
    const auto [arity, equations, variables] = system_size(point);
    const double alpha =
        point.get("equations") ? 1.0 * equations / variables : need(point, "alpha");
    plain.ensemble = with(Alpha{alpha}, {{"n", variables}});
  }
  if (need(plain, "n") < need(plain, "arity"))
    throw InputError("there must be at least `arity` variables");
  return generate(plain, graph_seed);
}

}  // namespace cavity
