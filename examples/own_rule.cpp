// Hands the rule in diluted_core.hpp to the threshold finder, and checks the answers.
#include <cmath>
#include <iostream>

#include "cavity/cavity.hpp"
#include "cavity/extend/model.hpp"
#include "diluted_core.hpp"

int main() try {
  using namespace cavity;
  const Model core =
      extend::make_model(rules::diluted_core{}, DilutedCore{.k = 3}, {.name = "3-core"});

  // With 3 children, x = p (3x² − 2x³) has a root from p = 8/9 on.
  const Estimate survival = find_threshold(core, Children{3}).threshold.value_or(Estimate{});
  // An undiluted random graph has a 3-core from mean degree 3.35092 on.
  const Estimate degree =
      find_threshold(with(core, {{"control", 1}}), Poisson{}).threshold.value_or(Estimate{});

  std::cout << "survival " << survival << ", mean degree " << degree << '\n';
  const bool right = std::abs(survival.value - 8.0 / 9) < 4 * survival.error &&
                     std::abs(degree.value - 3.35092) < 4 * degree.error;
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
