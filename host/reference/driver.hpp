// Population dynamics as published: doubles, one thread, a stream of random numbers, and an
// independent degree for each member and index for each child. Only the controller and the format
// of the records are shared with the other backends.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include "host/engine/tasks.hpp"
#include "host/numerics/markov/broadcast.hpp"
#include "host/reference/observer.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/population/job.hpp"
#include "kernels/population/steering.hpp"

namespace cavity::reference {

/// The previous generation, as a rule draws from it: a run of `count` members for each true state.
struct Pool {
  std::span<const double> values;
  std::size_t width;
  std::size_t count;
  std::mt19937_64& random;

  const double* pick(int state = 0) {
    const std::size_t index = std::uniform_int_distribution<std::size_t>(0, count - 1)(random);
    return &values[width * (state * count + index)];
  }
  double uniform() { return std::uniform_real_distribution<double>()(random); }
};

class DegreeSampler {
 public:
  DegreeSampler(const kernels::Inputs& law, double mean)
      : law_(&law), mean_(mean), poisson_(mean > 0 ? mean : 1) {}

  int draw(Pool& pool) {
    const std::vector<double>& cumulative = law_->cumulative;
    if (law_->poisson) return mean_ > 0 ? poisson_(pool.random) : 0;
    if (cumulative.empty() || cumulative.back() == 0) return static_cast<int>(cumulative.size());
    return static_cast<int>(std::ranges::upper_bound(cumulative, pool.uniform()) -
                            cumulative.begin());
  }
  [[nodiscard]] double graph_degree() const { return law_->poisson ? mean_ : law_->graph_degree; }

 private:
  const kernels::Inputs* law_;
  double mean_;
  std::poisson_distribution<int> poisson_;
};

/// The members in the layout of `Trace::members`.
inline std::vector<float> by_component(const Pool& pool, const kernels::Job& job) {
  const std::size_t states = pool.values.size() / pool.width / pool.count;
  std::vector<float> members(pool.values.size());
  for (std::size_t i = 0; i < states * pool.count; ++i) {
    const std::size_t part = i % pool.count / job.members * states + i / pool.count;
    for (std::size_t x = 0; x < pool.width; ++x) {
      const double value = pool.values[i * pool.width + x];
      members[(part * pool.width + x) * job.members + i % job.members] =
          value > 0 ? std::max(static_cast<float>(value), kernels::smallest_weight) : 0;
    }
  }
  return members;
}

/// What a rule is given to make one member.
struct Turn {
  int state;  ///< the true one, if there is a run of members for each
  int inputs;
  double graph_degree;
  bool measuring;
  bool settling;
  double informed;  ///< the chance that a leaf is
  Pool& pool;
  /// Measuring has its own stream, so that it does not change the run.
  Pool& measure_pool;
  std::span<double> sums;

  /// The vertices of the graph that a member with one more input stands for.
  [[nodiscard]] double vertices() const { return graph_degree / (inputs + 1); }
};

/// Returns the means of the observables.
template <class Rule>
std::vector<double> advance(Rule& rule, const kernels::Job& job, std::uint32_t generation,
                            double value, Pool pool, Pool measure_pool, std::span<double> next) {
  using kernels::Knob;
  const Knob knob = job.steering.knob;
  const std::size_t width = pool.width;
  rule.set_control(knob == Knob::rule ? value : job.control);
  DegreeSampler degrees(job.inputs.back(), knob == Knob::degree ? value : job.inputs.back().mean);
  const bool exporting = job.keep_members && generation + 1 == job.schedule.generations();
  const bool selecting = knob == Knob::selection && !exporting;
  std::vector<double> sums(job.rule.compiled->observables);
  std::vector<double> member(width);
  Turn turn{0,
            0,
            degrees.graph_degree(),
            job.schedule.measures(generation),
            generation < job.schedule.settling,
            job.informed,
            pool,
            measure_pool,
            sums};
  for (std::size_t at = 0; at < next.size(); ++turn.state) {
    for (std::size_t i = 0; i < pool.count; ++i, at += width) {
      turn.inputs = degrees.draw(pool);
      rule.update(turn, member);
      const std::span<double> place = next.subspan(at, width);
      const bool displaced = selecting && pool.uniform() < std::abs(value) &&
                             value * (rule.order(place) - rule.order(member)) > 0;
      if (!displaced) std::ranges::copy(member, place.begin());
    }
  }
  for (double& sum : sums) sum /= 1.0 * job.members * job.rule.parts;
  if constexpr (requires { rule.finish(next, sums); }) rule.finish(next, sums);
  return sums;
}

/// There are as many members as the job has parts in all.
template <class Rule>
kernels::Trace run(Rule rule, const kernels::Job& job, const kernels::StopRequest& stop) {
  const std::size_t width = rule.width(job);
  kernels::Trace trace{.columns = kernels::column::order + job.rule.compiled->observables};
  trace.records.resize(std::size_t{job.schedule.blocks} * trace.columns);
  kernels::Population controller{
      .observables = job.rule.compiled->observables,
      .cheap_observables = job.rule.compiled->cheap_observables - job.rule.compiled->feedback,
      .steering = job.steering,
      .schedule = job.schedule,
      .records = trace.records.data(),
      .knob = job.steering.start,
      .integral = job.steering.start};

  std::mt19937_64 random(job.key);
  std::mt19937_64 measure_random(~job.key);
  // The same kind of memory as `cpu` gets, so that the benchmark compares the algorithms.
  const std::size_t size = std::size_t{job.members} * job.rule.parts * width;
  const std::size_t states = job.rule.parts > 1 ? width : 1;
  const std::size_t count = size / width / states;
  const kernels::cpu::Memory memory = kernels::cpu::allocate(2 * size * sizeof(double));
  std::span current(reinterpret_cast<double*>(memory.get()), size);
  std::span next(current.data() + size, size);
  for (std::size_t i = 0; i < count; ++i) {
    const bool informed = std::bernoulli_distribution(job.informed)(random);
    for (std::size_t state = 0; state < states; ++state) {
      rule.start(informed, static_cast<int>(state),
                 current.subspan((state * count + i) * width, width));
    }
  }
  std::ranges::copy(current, next.begin());

  const auto begin = std::chrono::steady_clock::now();
  for (std::uint32_t generation = 0; generation < job.schedule.generations() && !stop();
       ++generation) {
    const std::vector<double> means =
        advance(rule, job, generation, controller.knob, {current, width, count, random},
                {current, width, count, measure_random}, next);
    std::swap(current, next);
    kernels::record_and_steer(controller, generation, means.data());
  }
  trace.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
  if (job.keep_members) trace.members = by_component({current, width, count, random}, job);
  return trace;
}

template <class Rule>
ReferenceRun runs(Rule rule) {
  return [rule = std::move(rule)](const kernels::Job& job, const kernels::StopRequest& stop) {
    return run(rule, job, stop);
  };
}

}  // namespace cavity::reference
