// A threshold, a scan and one fixed point, from C++.
#include <cavity/cavity.hpp>
#include <iostream>

int main() try {
  const cavity::Threshold found =
      cavity::find_threshold(cavity::Coloring{.q = 4}, cavity::Poisson{}, {.tolerance = 2e-3});
  if (found.threshold) std::cout << "clustering at mean degree " << *found.threshold << '\n';

  const std::vector<cavity::ScanAxis> axes{{"q", {2, 3}}};
  const auto points = cavity::scan({cavity::Potts{}, cavity::Children{2}}, axes);
  for (const cavity::Threshold& row : cavity::find_thresholds(points)) {
    std::cout << "q = " << row.point.model.values.at("q") << ": " << to_string(row.transition)
              << '\n';
  }

  const cavity::Reconstruction deep =
      cavity::reconstruct(cavity::Potts{.q = 3, .eps = 0.97}, cavity::Children{6});
  if (deep.psi) std::cout << "psi = " << *deep.psi << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
