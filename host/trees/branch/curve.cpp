#include "host/trees/branch/curve.hpp"

namespace cavity {
namespace {

/// A reading has up to this many times the members of its companions, and at least half as many.
constexpr std::uint32_t size_ratio = 8;
/// A reading that needs more tries than this fails for another reason than its size.
constexpr int most_tries = 4;

void extrapolate(Reading& reading, std::span<const Sample> runs, std::span<const Sample> companions,
                 int field) {
  const double share = 1 / (runs.front().members / companions.front().members - 1);
  const auto count = static_cast<double>(runs.size());
  reading.means.clear();
  for (std::size_t f = 0; f < runs.front().means.size(); ++f) {
    const auto column = [f](const Sample& sample) { return sample.means[f]; };
    const Estimate large = mean_of(runs, column);
    const Estimate small = mean_of(companions, column);
    const double bias = reading.sound ? share * (small.value - large.value) : 0;
    reading.means.push_back({large.value - bias, large.error});
    if (std::cmp_not_equal(f, field)) continue;
    reading.bias = bias;
    reading.noise = count / 2 *
                    (large.error * large.error * runs.front().updates +
                     small.error * small.error * companions.front().updates);
  }
  reading.weight =
      (std::pow(1 + share, 2) / runs.front().updates + share * share / companions.front().updates) /
      count;
  reading.means[field].error = reading.error(reading.noise);
}

/// False if it should be read again, as it is now set to be.
bool accept(Reading& reading, std::span<const Sample> samples, int field, int tries) {
  const auto runs = samples.first(samples.size() / 2);
  const auto companions = samples.subspan(runs.size());
  const double roughness = mean_of(companions, std::mem_fn(&Sample::roughness)).value;
  reading.clamped = std::ranges::any_of(runs, &Sample::clamped);
  reading.sound = roughness < roughest_companion && std::ranges::all_of(samples, &Sample::sound);
  extrapolate(reading, runs, companions, field);
  const double started =
      std::exchange(reading.start, reading.means[kernels::column::knob].value).value_or(0);
  // A run's knob stays near its start. Only one that stays clamped there is at the end of the axis.
  const auto clamped = [](const Sample& run) { return run.means[kernels::column::clamped]; };
  if (mean_of(runs, clamped).value > 0.25) {
    reading.clamped = std::abs(reading.means[kernels::column::knob].value / started - 1) < 0.01;
    return reading.clamped || tries > 0;
  }
  if (!reading.sound) {
    // Roughness that does not fall with the size is an oscillation, which no size would cure.
    if (tries > 0 && mean_of(runs, std::mem_fn(&Sample::roughness)).value >
                         std::max(roughness / 2, roughest_companion))
      return true;
    const double factor = std::clamp(1.5 * roughness / roughest_companion, 2.0, 1.0 * growth_step);
    reading.least = at_least(factor * companions.front().members);
    return false;
  }
  // A size that has failed is not tried again, whatever these runs promise.
  reading.least = std::max(
      reading.least, at_least(1.5 * roughness / roughest_companion * companions.front().members));
  if (reading.warmup == longest_warmup || !drifts(samples)) return true;
  reading.warmup *= growth_step;
  return false;
}

}  // namespace

Sample summarize(const Probe& probe, const kernels::Trace& trace, int watched) {
  Sample sample{probe.abscissa,
                1.0 * probe.members,
                (probe.schedule().generations() - probe.warmup) * 1.0 * probe.members,
                {},
                probe.companion};
  for (int f = 0; f < trace.columns; ++f) sample.means.push_back(trace.mean(f, 1, trace.blocks()));
  sample.drift = trace.at(0, watched) - sample.means[watched];
  return sample;
}

bool drifts(std::span<const Sample> samples) {
  const double members = mean_of(samples, std::mem_fn(&Sample::members)).value;
  const Estimate drift =
      mean_of(samples, [&](const Sample& run) { return run.drift * run.members / members; });
  return is_nonzero(drift, static_cast<double>(samples.size()) - 1, resolution);
}

Curve::Size size_of(const Session& session, const Problem& problem, std::uint32_t fewest) {
  fewest = std::max(fewest, fewest_members(problem));
  const RunOptions& options = session.options();
  return {fewest, fewest, default_members(problem, 2048, 512), floats_per_member(problem),
          options.population ? std::optional(chosen_members(options, problem, 0)) : std::nullopt};
}

void read(const Curve& curve, std::vector<Reading*> readings, int field, int replicas,
          std::uint32_t measure_every) {
  for (Reading* reading : readings) ++reading->level;
  for (int tries = 0; tries < most_tries && !readings.empty(); ++tries) {
    std::vector<Probe> probes;
    for (const Reading* reading : readings) {
      const Curve::Size size = curve.size(reading->abscissa);
      const std::uint32_t least = size.smallest(reading->least);
      const std::uint32_t members = at_least(std::max(size.usual, size_ratio / 2 * least) *
                                             std::pow(growth_step, reading->level));
      const std::uint32_t fewer = std::max(least, at_least(1.0 * members / size_ratio));
      const Key key = curve.key.with(reading->abscissa).with(reading->level).with(tries);
      for (int run = 0; run < 2 * replicas; ++run) {
        probes.push_back({reading->abscissa, run < replicas ? members : fewer, run >= replicas,
                          reading->warmup, reading->warmup, measure_every, reading->start,
                          key.with(run)});
      }
    }
    const std::vector<Sample> samples = curve.sample(probes);
    std::span<const Sample> rest = samples;
    std::vector<Reading*> again;
    for (Reading* reading : readings) {
      const std::size_t count = samples.size() / readings.size();
      if (!accept(*reading, rest.first(count), field, tries)) again.push_back(reading);
      rest = rest.subspan(count);
    }
    readings = again;
  }
}

}  // namespace cavity
