// Where a quantity of stable fixed points changes sign. Nothing needs steering for that.
#include "host/trees/threshold/crossing.hpp"

#include <map>

#include "host/numerics/bisect.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

struct Rung {
  double value;
  Estimate excess;
  bool exact;
  Means means;

  /// Values this small are the rounding of an exact 0.
  [[nodiscard]] double margin() const { return exact ? 1e-13 : 4 * excess.error + 3e-7; }
  [[nodiscard]] bool past() const { return excess.value > margin(); }
  [[nodiscard]] bool before() const { return excess.value < -margin(); }
};

class Sampler {
 public:
  Sampler(Session& session, const Criterion& criterion)
      : session_(session), criterion_(criterion) {}

  const std::vector<Equilibrium>& at(double value) {
    auto found = built_.find(value);
    if (found == built_.end()) found = built_.emplace(value, criterion_.at(value)).first;
    return found->second;
  }

  /// The quantity whose root is sought is stored after the first fixed point's means.
  std::vector<Sample> sample(std::span<const Probe> probes) {
    std::vector<Task> tasks;
    for (auto [value, members, schedule, key] : probes) {
      schedule.warmup *=
          static_cast<std::uint32_t>(std::ceil(at(value).front().problem.hints.turnover / 4));
      for (const Equilibrium& one : at(value)) {
        if (!one.exact)
          tasks.push_back(
              make_task(one.problem, members, schedule, key.with(one.problem.key.bits())));
      }
    }
    const std::vector<kernels::Trace> traces =
        tasks.empty() ? std::vector<kernels::Trace>() : session_.run(tasks);
    const kernels::Trace* trace = traces.data();
    std::vector<Sample> samples;
    for (const Probe& probe : probes) {
      Sample& sample = samples.emplace_back(Sample{
          probe.abscissa, 1.0 * probe.members, 2.0 * probe.members * probe.schedule.block_length});
      sample.drifts.resize(column::order + 1);
      std::vector<Means> means;
      for (const Equilibrium& one : at(probe.abscissa)) {
        means.push_back(one.exact ? *one.exact : replica_means({trace, 1}, 0, 2));
        if (one.exact) continue;
        sample.drifts[column::order] += trace->at(1, column::order) - trace->at(0, column::order);
        ++trace;
      }
      for (int f = 0; f < excess_field; ++f) sample.means.push_back(means.front()[f].value);
      sample.means[column::knob] = probe.abscissa;
      sample.means.push_back(criterion_.excess(means));
    }
    return samples;
  }

  /// Each level has four times the members of the last.
  std::vector<Rung> measure(std::span<const double> values, int level = 0) {
    constexpr std::size_t replicas = 8;
    std::vector<Probe> probes;
    for (const double value : values) {
      const std::uint32_t members = default_members(at(value).front().problem, 2048, 512)
                                    << (2 * level);
      for (std::size_t i = 0; i < replicas; ++i)
        probes.push_back({value,
                          members,
                          {96, 2, 32, criterion_.measure_every},
                          Key().with("rung").with(level).with(i)});
    }
    const std::vector<Sample> samples = sample(probes);
    std::vector<Rung> rungs;
    for (const double value : values) {
      const auto own = std::span(samples).subspan(rungs.size() * replicas, replicas);
      Means means;
      for (int f = 0; f <= excess_field; ++f)
        means.push_back(mean_of(own, [f](const Sample& one) { return one.means[f]; }));
      const bool exact = std::ranges::all_of(
          at(value), [](const Equilibrium& one) { return one.exact.has_value(); });
      rungs.push_back({value, means.back(), exact, means});
    }
    return rungs;
  }

  static constexpr int excess_field = column_of(thermal::count);

 private:
  Session& session_;
  const Criterion& criterion_;
  std::map<double, std::vector<Equilibrium>> built_;
};

/// Tries the ladder's values, its rungs, in turn, up to the first that is past the transition.
void climb(Sampler& sampler, std::span<const double> ladder, int level, std::vector<Rung>& rungs) {
  constexpr std::size_t at_once = 2;
  for (; !ladder.empty(); ladder = ladder.subspan(std::min(at_once, ladder.size()))) {
    for (Rung& rung : sampler.measure(ladder.first(std::min(at_once, ladder.size())), level)) {
      rungs.push_back(std::move(rung));
      if (rungs.back().past()) return;
    }
  }
}

Crossing bisect_exactly(Sampler& sampler, const Rung& before, const Rung& past) {
  const auto rung_at = [&](double value) { return sampler.measure({&value, 1}).front(); };
  // Only a stretch that is flat at 0 needs the margin.
  const double level = before.before() ? 0 : before.margin();
  const double root = bisect(before.value, past.value,
                             [&](double value) { return rung_at(value).excess.value > level; });
  return {Transition::undecided, Status::ok, Estimate{root, 0}, rung_at(root).means};
}

/// Adds rungs below the last until one that is clearly before the root is close to it, or as close
/// as the noise allows. Returns that one's index.
std::optional<std::size_t> narrow(Sampler& sampler, std::vector<Rung>& rungs) {
  for (int round = 0; round < 8; ++round) {
    const auto found = std::ranges::find_if(rungs.rbegin(), rungs.rend(), &Rung::before);
    const Rung past = rungs.back();
    if (found != rungs.rend()) {
      const bool close = std::abs(past.value - found->value) < 0.04 * std::abs(past.value);
      if (close || (round > 0 && found - rungs.rbegin() > 2) || round == 7)
        return rungs.rend() - found - 1;
      rungs.erase(found.base(), rungs.end());
    } else {
      // Noise may hide the stretch before the root, so step back, and look harder.
      rungs.resize(std::max<std::ptrdiff_t>(1, std::ssize(rungs) - (round < 2 ? 1 : 5)));
    }
    std::vector<double> between;
    for (int i = 1; i < 5; ++i)
      between.push_back(std::lerp(rungs.back().value, past.value, i / 5.0));
    climb(sampler, between, round / 2, rungs);
    if (!rungs.back().past()) rungs.push_back(past);
  }
  return std::nullopt;
}

}  // namespace

Crossing find_root(Session& session, const Criterion& criterion, std::span<const double> ladder,
                   const Tolerance& tolerance) {
  Sampler sampler(session, criterion);
  std::vector<Rung> rungs;
  climb(sampler, ladder, 0, rungs);
  if (!rungs.back().past() || rungs.size() == 1) return Crossing::none();
  if (rungs.back().exact && rungs.rbegin()[1].exact)
    return bisect_exactly(sampler, rungs.rbegin()[1], rungs.back());
  const std::optional<std::size_t> index = narrow(sampler, rungs);
  if (!index) return {};

  const Rung& before = rungs[*index];
  const Rung& past = rungs.back();
  const double span = past.value - before.value;
  const double guess =
      before.value + span * before.excess.value / (before.excess.value - past.excess.value);
  // A fixed point may have appeared only just before the first rung that shows it.
  const double weakest = (std::ranges::find_if(rungs, &Rung::before)->value + guess) / 2;
  const double strongest = std::abs(ladder.back() - past.value) < 2 * std::abs(span)
                               ? ladder.back()
                               : past.value + 2 * span;
  const Curve curve{
      &session, &sampler.at(past.value).front().problem,
      [&](std::span<const Probe> probes, double /*start*/) { return sampler.sample(probes); }};
  const Located found = locate(
      curve, {.landmark = {Landmark::Type::root, Sampler::excess_field, span > 0 ? 1.0 : -1.0},
              .window = {guess, std::abs(span) / 2},
              .lowest = std::min(weakest, strongest),
              .highest = std::max(weakest, strongest),
              .steered = false,
              .tolerance = tolerance,
              .measure_every = criterion.measure_every,
              .key = Key().with("root")});
  Crossing crossing = Crossing::at(found);
  crossing.transition = Transition::undecided;
  return crossing;
}

Crossing find_integer_root(Session& session, const Criterion& criterion, const IntegerAxis& axis) {
  Sampler sampler(session, criterion);
  bool certain = true;
  const auto decide = [&](double value) {
    for (int level = 0;; ++level) {
      const Rung rung = sampler.measure({&value, 1}, level).front();
      const bool clear = rung.past() || rung.before() || rung.excess.error < 1e-7;
      if (!clear && level < 4) continue;
      certain = certain && clear;
      return rung;
    }
  };
  const std::optional<int> value =
      first_change(axis, [&](int candidate) { return decide(candidate).past(); });
  if (!value) return certain ? Crossing::none() : Crossing{};
  const Means means = decide(*value).means;
  return {Transition::undecided, certain ? Status::ok : Status::not_converged,
          Estimate{1.0 * *value, certain ? 0.0 : 1.0}, means};
}

}  // namespace cavity
