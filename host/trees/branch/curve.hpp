// A curve that is known only through runs, and a coarse reading of it. The searches see nothing
// else of a model, so tests can give them synthetic curves.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "host/engine/runner.hpp"
#include "host/numerics/decision.hpp"
#include "host/numerics/statistics.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {

/// A well-tuned controller settles within half of this.
inline constexpr std::uint32_t usual_warmup = 128;
inline constexpr std::uint32_t longest_warmup = 8192;

/// A companion only corrects a bias, so it may be this rough. A single one may show twice that.
inline constexpr double roughest_companion = 2 * roughest;

/// One run that a search asks for.
struct Probe {
  double abscissa = 0;
  std::uint32_t members = 0;
  /// A companion is a smaller run, which measures the bias in 1/M.
  bool companion = false;
  std::uint32_t warmup = usual_warmup;
  std::uint32_t length = usual_warmup;
  std::uint32_t measure_every = 16;
  std::optional<double> start{};  ///< a guess at the knob
  Key key{};

  /// The first block is the second half of the warmup.
  [[nodiscard]] kernels::Schedule schedule() const {
    const std::uint32_t block = warmup / 2;
    return {block, 1 + (length + block - 1) / block, block, measure_every};
  }
};

/// What one run measured.
struct Sample {
  double abscissa = 0;
  double members = 0;
  double updates = 0;         ///< recorded ones; the variance of a mean is inverse to this
  std::vector<double> means;  ///< by column
  bool companion = false;
  /// How far the end of the warmup was from the means. What is left in those is far less.
  double drift = 0;
  double variate = 0;    ///< a control variate: its mean is 0, and it shares their noise
  double roughness = 0;  ///< see `roughest`
  bool clamped = false;  ///< the knob spent time at an end of its range

  [[nodiscard]] bool sound() const { return !clamped && roughness < 2 * roughest_companion; }
};

/// The drift is that of the column `watched`.
Sample summarize(const Probe& probe, const kernels::Trace& trace, int watched);
/// Whether runs were still relaxing as their warmup ended.
bool drifts(std::span<const Sample> samples);

struct Curve {
  std::function<std::vector<Sample>(std::span<const Probe>)> sample;
  struct Size {
    std::uint32_t fewest = kernels::member_multiple;
    std::uint32_t least = fewest;           ///< a guess at what a companion needs
    std::uint32_t usual = 2048;             ///< for a coarse reading
    double floats = 1;                      ///< moved for one member in a generation
    std::optional<std::uint32_t> chosen{};  ///< by the user

    /// For a companion. `measured` is 0 until runs have shown what one needs.
    [[nodiscard]] std::uint32_t smallest(std::uint32_t measured) const {
      return std::clamp(measured > 0 ? measured : least, fewest,
                        std::max(fewest, most_members / 4));
    }
  };
  std::function<Size(double abscissa)> size = [](double) { return Size(); };
  std::optional<int> replicas{};  ///< the user's
  /// Runs follow a start for a few generations, so only more members make them more precise.
  bool transient = false;
  Key key{};
};

Curve::Size size_of(const Session& session, const Problem& problem, std::uint32_t fewest);

/// One point of a curve, extrapolated to an infinite population.
struct Reading {
  /// Each level has `growth_step` times the members of the last.
  static constexpr int last_level = 4;

  double abscissa = 0;
  std::uint32_t least = 0;  ///< what a companion needs, once that is measured
  std::uint32_t warmup = usual_warmup;
  std::optional<double> start{};
  int level = -1;
  Means means{};
  bool sound = false;
  bool clamped = false;
  /// Of the column that is read: the variance of a run times its updates, what turns that into the
  /// variance of the result, and the correction in 1/M.
  double noise = 0;
  double weight = 0;
  double bias = 0;

  [[nodiscard]] double error(double pooled_noise) const {
    return std::hypot(std::sqrt(pooled_noise * weight), bias_doubt * bias);
  }
};

/// Takes each reading to its next level, with so many runs and as many companions. Rough runs are
/// repeated with more members, and drifting ones with a longer warmup. The error of the column
/// `field` has 2 (replicas − 1) degrees of freedom.
void read(const Curve& curve, std::vector<Reading*> readings, int field, int replicas,
          std::uint32_t measure_every);

}  // namespace cavity
