#include "host/trees/threshold/root.hpp"

#include <map>

#include "host/numerics/bisect.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

constexpr int replicas = 8;
/// Exact values this small are the rounding of a 0.
constexpr double rounding = 1e-13;
/// A bracket that is not straight after so many halvings holds a jump.
constexpr int most_halvings = 12;

class Sampler {
 public:
  Sampler(Session& session, const Criterion& criterion)
      : session_(session), criterion_(criterion) {}

  [[nodiscard]] Curve curve() {
    return {[this](std::span<const Probe> probes) { return sample(probes); },
            [this](double value) { return size_of(session_, at(value).front().problem, 0); },
            session_.options().replicas};
  }

  void look(Rung& rung) {
    std::vector<Means> means;
    for (const Equilibrium& one : at(rung.abscissa)) {
      if (!one.exact) {
        look_at(curve(), rung, criterion_.measure_every);
        return;
      }
      means.push_back(*one.exact);
    }
    rung.excess = {criterion_.excess(means), 0};
    rung.means = means.front();
    rung.decide(exceeds(rung.excess, rounding, well_known));
  }

  Crossing refine(const Rung& before, const Rung& past, const Tolerance& tolerance) {
    const auto exact = [&](const Equilibrium& one) { return one.exact.has_value(); };
    if (!std::ranges::all_of(at(before.abscissa), exact) ||
        !std::ranges::all_of(at(past.abscissa), exact)) {
      return refine_root(curve(), before, past, tolerance, criterion_.measure_every);
    }
    const auto rung_at = [&](double value) {
      Rung rung{{value}};
      look(rung);
      return rung;
    };
    // Only a stretch that is flat at 0 needs the margin.
    const double level = before.excess.value < -rounding ? 0 : rounding;
    const double root = bisect(before.abscissa, past.abscissa,
                               [&](double value) { return rung_at(value).excess.value > level; });
    return {Transition::unexamined, Status::ok, Estimate{root, 0}, rung_at(root).means};
  }

 private:
  const std::vector<Equilibrium>& at(double value) {
    auto found = built_.find(value);
    if (found == built_.end()) found = built_.emplace(value, criterion_.at(value)).first;
    return found->second;
  }

  std::vector<Sample> sample(std::span<const Probe> probes) {
    std::vector<Task> tasks;
    for (const Probe& probe : probes) {
      for (const Equilibrium& one : at(probe.abscissa)) {
        if (one.exact) continue;
        tasks.push_back(make_task(one.problem, probe.members, probe.schedule(),
                                  probe.key.with(one.problem.key.bits())));
      }
    }
    const std::vector<kernels::Trace> traces = session_.run(tasks);
    const kernels::Trace* trace = traces.data();
    std::vector<Sample> samples;
    for (const Probe& probe : probes) {
      Sample& sample = samples.emplace_back(summarize(probe, *trace, column::order));
      std::vector<Means> means;
      for (const Equilibrium& one : at(probe.abscissa)) {
        means.push_back(one.exact ? *one.exact : replica_means({trace, 1}, 1, trace->blocks()));
        if (!one.exact) ++trace;
      }
      sample.means.resize(means.front().size());
      std::ranges::transform(means.front(), sample.means.begin(), &Estimate::value);
      sample.means[column::knob] = probe.abscissa;
      sample.means[excess_column] = criterion_.excess(means);
    }
    compare_orders(samples, criterion_.least_order);
    return samples;
  }

  Session& session_;
  const Criterion& criterion_;
  std::map<double, std::vector<Equilibrium>> built_;
};

}  // namespace

void compare_orders(std::span<Sample> samples, double least_order) {
  std::map<double, std::vector<double>> orders;
  for (const Sample& sample : samples) {
    if (!sample.companion) orders[sample.abscissa].push_back(sample.means[column::order]);
  }
  for (Sample& sample : samples) {
    const double usual =
        std::max(least_order, mean_of(orders[sample.abscissa], std::identity()).value);
    // An order near 0 has no scale of its own. It may fluctuate as one generation's sample does.
    sample.roughness = std::pow(sample.means[column::order] - usual, 2) /
                       (usual * usual + (least_order > 0 ? 0 : 1 / roughest / sample.members));
  }
}

void look_at(const Curve& curve, Rung& rung, std::uint32_t measure_every) {
  read(curve, {&rung}, excess_column, replicas, measure_every);
  rung.excess = rung.means[excess_column];
  rung.past = rung.sound ? exceeds(rung.excess, resolution, 2 * (replicas - 1)) : Answer::not_yet;
}

Crossing refine_root(const Curve& curve, Rung before, Rung past, const Tolerance& tolerance,
                     std::uint32_t measure_every) {
  // A solution may have appeared only just before the first rung that shows it.
  double weakest = before.abscissa;
  const double strongest = past.abscissa;
  Rung middle;
  bool straight = false;
  for (int halvings = 0; !straight; ++halvings) {
    const double span = std::abs(past.abscissa - before.abscissa);
    middle = {{(before.abscissa + past.abscissa) / 2, std::max(before.least, past.least)}};
    const Estimate bracket{middle.abscissa, span / std::sqrt(12)};
    if (halvings > 0 && 4 * bracket.error < tolerance(bracket))
      return {Transition::unexamined, Status::ok, bracket, past.means};
    if (halvings == most_halvings)
      return {Transition::unexamined, Status::not_converged, Estimate{middle.abscissa, span}};
    do look_at(curve, middle, measure_every);
    while (middle.past == Answer::not_yet && before.flat() && middle.level < 2);
    if (before.flat()) weakest = (before.abscissa + middle.abscissa) / 2;
    if (middle.past == Answer::not_yet) break;
    const double bend = middle.excess.value - (before.excess.value + past.excess.value) / 2;
    straight = !before.flat() && 8 * std::abs(bend) < past.excess.value - before.excess.value;
    if (before.flat() && middle.past == Answer::no) weakest = middle.abscissa;
    (middle.past == Answer::yes ? past : before) = middle;
  }
  const double span = past.abscissa - before.abscissa;
  const double guess = straight ? before.abscissa + span * before.excess.value /
                                                        (before.excess.value - past.excess.value)
                                : middle.abscissa;
  Crossing crossing = Crossing::at(
      locate(curve, {.landmark = {Landmark::Type::root, excess_column, span > 0 ? 1.0 : -1.0},
                     .window = {guess, std::abs(span) / (straight ? 8 : 4)},
                     .on_branch = false,
                     .floor = std::min(weakest, strongest),
                     .ceiling = std::max(weakest, strongest),
                     .least = middle.least,
                     .warmup = middle.warmup,
                     .tolerance = tolerance,
                     .measure_every = measure_every,
                     .key = Key().with("root")}));
  crossing.transition = Transition::unexamined;
  // The bracket is all that is known then.
  if (!crossing.value) crossing.value = Estimate{guess, std::abs(span) / 2};
  return crossing;
}

std::vector<Crossing> find_roots(Session& session, const Criterion& criterion, const Ladder& ladder,
                                 const Tolerance& tolerance) {
  Sampler sampler(session, criterion);
  return scan_ladder(
      &session, ladder, [&](Rung& rung) { sampler.look(rung); },
      [&](const Rung& before, const Rung& past) {
        return ladder.whole ? Crossing{Transition::unexamined, Status::ok, {}, past.means}
                            : sampler.refine(before, past, tolerance);
      });
}

}  // namespace cavity
