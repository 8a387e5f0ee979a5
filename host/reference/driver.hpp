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

#include "kernels/cpu/machine.hpp"
#include "kernels/driver/job.hpp"
#include "kernels/driver/steering.hpp"

namespace cavity::reference {

/// The previous generation, as a rule draws from it.
struct Pool {
  std::span<const double> values;
  std::size_t width;
  std::mt19937_64& random;

  const double* pick() {
    return &values[width * std::uniform_int_distribution<std::size_t>(
                               0, values.size() / width - 1)(random)];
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

template <class Rule>
kernels::Trace run(Rule rule, const kernels::Job& job, const kernels::StopRequest& stop) {
  using kernels::Knob;
  const std::size_t width = job.rule.width;
  const Knob knob = job.steering.knob;
  kernels::Trace trace{.fields = kernels::field::order + job.rule.compiled->observables};
  trace.records.resize(std::size_t{job.schedule.blocks} * trace.fields);
  kernels::Population controller{.observables = job.rule.compiled->observables,
                                 .cheap_observables = job.rule.compiled->cheap_observables,
                                 .steering = job.steering,
                                 .schedule = job.schedule,
                                 .records = trace.records.data(),
                                 .knob = job.steering.start,
                                 .integral = job.steering.start};

  // Measuring has its own stream, so that it does not change the run.
  std::mt19937_64 random(job.key);
  std::mt19937_64 measure_random(~job.key);
  // The same kind of memory as `cpu` gets, so that the benchmark compares the algorithms.
  const std::size_t size = job.members * width;
  const kernels::cpu::Memory memory = kernels::cpu::allocate(2 * size * sizeof(double));
  std::span current(reinterpret_cast<double*>(memory.get()), size);
  std::span next(current.data() + size, size);
  for (std::size_t i = 0; i < job.members; ++i) {
    rule.start(std::bernoulli_distribution(job.informed)(random),
               current.subspan(i * width, width));
  }
  std::ranges::copy(current, next.begin());
  std::vector<double> member(width);

  const auto begin = std::chrono::steady_clock::now();
  for (std::uint32_t generation = 0; generation < job.schedule.generations() && !stop();
       ++generation) {
    const double value = controller.knob;
    rule.set_control(knob == Knob::rule ? value : job.control);
    DegreeSampler degrees(job.inputs[0], knob == Knob::degree ? value : job.inputs[0].mean);
    Pool pool{current, width, random};
    Pool measure_pool{current, width, measure_random};
    const bool measuring = job.schedule.measures(generation);
    std::vector<double> sums(controller.observables);
    for (std::size_t i = 0; i < job.members; ++i) {
      const int children = degrees.draw(pool);
      rule.update(children, pool, member, sums);
      if (measuring) rule.measure(children, degrees.graph_degree(), measure_pool, member, sums);
      const std::span<double> place(&next[i * width], width);
      const bool displaced = knob == Knob::selection && pool.uniform() < std::abs(value) &&
                             value * (rule.order(place) - rule.order(member)) > 0;
      if (!displaced) std::ranges::copy(member, place.begin());
    }
    std::swap(current, next);
    for (double& sum : sums) sum /= job.members;
    kernels::record_and_steer(controller, generation, sums.data());
  }
  trace.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
  return trace;
}

}  // namespace cavity::reference
