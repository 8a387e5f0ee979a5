// Finds a landmark of a branch, such as its fold or a root, to a given error. Each round runs at
// several targets within a window of Ψ, fits them, and moves the window towards the landmark.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "host/trees/branch/fit.hpp"
#include "host/trees/branch/outline.hpp"

namespace cavity {

/// The standard error wanted of an estimate, which may depend on its value.
using Tolerance = std::function<double(const Estimate&)>;

struct Search {
  Landmark landmark;
  Window window;
  /// The window stays between these.
  double lowest = 0;
  double highest = 0;
  double least_center = 0;
  /// If false, the abscissa is the knob and not the order parameter.
  bool steered = true;
  double start = 0;  ///< a guess at the knob
  int goal_field = kernels::column::knob;
  Tolerance tolerance;
  std::uint32_t measure_every = 16;
  Key key;
};

struct Located {
  enum class Outcome : std::uint8_t {
    found,
    imprecise,  ///< found, but the tolerance is beyond the limit on work
    clamped,    ///< the knob reaches the end of its range there
    outside,    ///< it lies beyond the window's bounds; `means` is an extrapolation
    lost,
  };
  Outcome outcome = Outcome::lost;
  Means means;
  /// For a minimum: sign × knob ≈ its least value + curvature × (order − its order)².
  double curvature = 0;
  Window window;

  [[nodiscard]] bool exists() const {
    return outcome == Outcome::found || outcome == Outcome::imprecise;
  }
};

/// One run that a search asks for. Its schedule has two blocks.
struct Probe {
  double abscissa;
  std::uint32_t members;
  kernels::Schedule schedule;
  Key key;
};

/// Fixed points along an abscissa, however they are reached.
struct Curve {
  Session* session;
  const Problem* problem;  ///< near the landmark, for the sizes of the runs
  /// `start` is the search's latest guess at the knob.
  std::function<std::vector<Sample>(std::span<const Probe> probes, double start)> sample;
};

Located locate(const Curve& curve, Search search);
Located locate(const Branch& branch, Search search);

/// A search for the fold near the outline's point of this index.
Search fold_search(const Outline& outline, std::size_t index, Tolerance tolerance);

}  // namespace cavity
