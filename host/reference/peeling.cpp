// Peeling, written plainly.
#include "host/reference/instances.hpp"

#include <algorithm>
#include <random>

#include "host/numerics/key.hpp"

namespace cavity::reference {
namespace {

using kernels::peel::Outcome;
using Equation = std::vector<std::uint32_t>;

Outcome core_of(std::span<const Equation> equations, std::uint32_t variables) {
  std::vector<std::vector<std::size_t>> equations_of(variables);
  for (std::size_t e = 0; e < equations.size(); ++e) {
    for (const std::uint32_t variable : equations[e]) equations_of[variable].push_back(e);
  }
  std::vector<std::uint32_t> leaves;
  for (std::uint32_t variable = 0; variable < variables; ++variable) {
    if (equations_of[variable].size() == 1) leaves.push_back(variable);
  }
  Outcome core{static_cast<std::uint32_t>(equations.size())};
  while (!leaves.empty()) {
    const std::uint32_t leaf = leaves.back();
    leaves.pop_back();
    if (equations_of[leaf].empty()) continue;
    const std::size_t e = equations_of[leaf].front();
    --core.equations;
    for (const std::uint32_t variable : equations[e]) {
      std::erase(equations_of[variable], e);
      if (equations_of[variable].size() == 1) leaves.push_back(variable);
    }
  }
  for (const auto& left : equations_of) core.variables += left.empty() ? 0 : 1;
  return core;
}

}  // namespace

std::vector<Outcome> peel(const kernels::peel::Job& job) {
  const kernels::peel::Shape& shape = job.shape;
  std::vector<Outcome> outcomes;
  for (std::uint32_t sample = 0; sample < job.samples; ++sample) {
    std::mt19937_64 random(Key(shape.key).with(job.first_sample + sample).bits());
    std::uniform_int_distribution<std::uint32_t> any_variable(0, shape.variables - 1);
    std::vector<Equation> equations(shape.drawn(), Equation(shape.arity));
    for (Equation& equation : equations)
      std::ranges::generate(equation, [&] { return any_variable(random); });
    const auto core_of_first = [&](std::uint32_t count) {
      return core_of(std::span(equations).first(count), shape.variables);
    };
    Outcome& outcome = outcomes.emplace_back(core_of_first(shape.equations));
    if (!shape.onset) continue;
    outcome.onset = shape.drawn();
    for (std::uint32_t without = 0; without + 1 < outcome.onset;) {
      const std::uint32_t middle = (without + outcome.onset) / 2;
      (core_of_first(middle).equations > 0 ? outcome.onset : without) = middle;
    }
  }
  return outcomes;
}

}  // namespace cavity::reference
