#include "kernels/population/layout.hpp"

#include <algorithm>
#include <utility>

#include "kernels/lanes/math.hpp"
#include "kernels/population/slots.hpp"

namespace cavity::kernels {
namespace {

std::size_t aligned(std::size_t bytes) {
  return (bytes + Layout::alignment - 1) / Layout::alignment * Layout::alignment;
}

int most_inputs(const Inputs& inputs, const Steering& steering) {
  if (!inputs.poisson) return static_cast<int>(inputs.cumulative.size());
  return poisson_ceiling(std::max(inputs.mean, steering.knob == Knob::degree ? steering.high : 0));
}

/// Whether the degrees vary enough to be a main source of noise, and padding every tile to its
/// largest degree is affordable.
bool interleaves(const Inputs& inputs) {
  constexpr double least_relative_variance = 0.2;
  if (inputs.poisson) return inputs.mean * least_relative_variance < 1;
  double square = 0;
  double padded = 0;
  for (std::size_t j = 0; j < inputs.cumulative.size(); ++j) {
    const double more = 1 - inputs.cumulative[j];
    square += static_cast<double>(2 * j + 1) * more;
    padded += std::min(1.0, tile_size * more);
  }
  return square > (1 + least_relative_variance) * inputs.mean * inputs.mean &&
         padded < 4 * (inputs.mean + 1);
}

}  // namespace

Layout::Layout(const Job& job) : job_(&job) {
  const CompiledRule& rule = *job.rule.compiled;
  if (job.members == 0 || job.members % chunk_size != 0 || std::ssize(job.inputs) != rule.stages ||
      job.schedule.block_length % job.schedule.measure_every != 0) {
    throw std::logic_error("malformed population job");
  }
  std::size_t end = aligned(job.rule.parameters.size());
  const auto reserve = [&end](std::size_t bytes) {
    return std::exchange(end, end + aligned(bytes));
  };
  for (int stage = 0; stage < rule.stages; ++stage) {
    const Inputs& inputs = job.inputs[stage];
    laws_[stage] = reserve(inputs.cumulative.size() * sizeof(double));
    slot_capacity_ =
        std::max(slot_capacity_, job.rule.fan * (neighbors + most_inputs(inputs, job.steering)));
  }
  record_count_ = std::size_t{job.schedule.blocks} * (column::order + rule.observables);
  constants_ = reserve(rule.constants_size + job.rule.workspace);
  moments_ = reserve(job.rule.moments() * sizeof(double));
  slots_ = reserve(slot_capacity_ * sizeof(Slot));
  records_ = reserve(record_count_ * sizeof(double));
  head_bytes_ = end;

  buffer_bytes_ =
      aligned((std::size_t{job.members} + tile_size) * job.rule.floats() * sizeof(float));
  const std::size_t sums = rule.observables + job.rule.moments();
  body_bytes_ = 2 * buffer_bytes_ + aligned(sizeof(double) * sums * (job.members / chunk_size));
  if (job.start && job.start->bytes != buffer_bytes_)
    throw std::logic_error("the state is of another population");
}

std::size_t Layout::total_bytes() const {
  return head_bytes_ + body_bytes_ + (job_->keep_members ? buffer_bytes_ : 0) +
         (job_->keep_state ? buffer_bytes_ : 0);
}

void Layout::write_head(std::byte* head) const {
  if (job_->resume) {
    if (job_->resume->memory.size() != head_bytes_ + body_bytes_)
      throw std::logic_error("the snapshot is of another job");
    std::memcpy(head, job_->resume->memory.data(), head_bytes_);
    return;
  }
  std::memcpy(head, job_->rule.parameters.data(), job_->rule.parameters.size());
  for (std::size_t stage = 0; stage < job_->inputs.size(); ++stage) {
    std::ranges::copy(std::as_bytes(std::span(job_->inputs[stage].cumulative)),
                      head + laws_[stage]);
  }
}

Population Layout::place(std::byte* head, std::byte* body) const {
  const Job& job = *job_;
  const CompiledRule& rule = *job.rule.compiled;
  Population p{};
  p.key = job.key;
  p.members = job.members;
  p.shape = job.rule;
  p.stages = rule.stages;
  p.observables = rule.observables;
  p.cheap_observables = rule.cheap_observables;
  p.feedback = rule.feedback;
  p.informed_chance = to_chance(job.informed);
  p.exports = job.keep_members;
  p.control = job.control;
  p.steering = job.steering;
  p.schedule = job.schedule;
  for (int stage = 0; stage < rule.stages; ++stage) {
    const Inputs& inputs = job.inputs[stage];
    p.laws[stage] = {inputs.poisson ? nullptr : reinterpret_cast<double*>(head + laws_[stage]),
                     static_cast<int>(inputs.cumulative.size()), inputs.mean,
                     inputs.poisson ? inputs.mean : inputs.graph_degree, interleaves(inputs)};
  }
  p.buffers = {reinterpret_cast<float*>(body), reinterpret_cast<float*>(body + buffer_bytes_)};
  p.chunk_sums = reinterpret_cast<double*>(body + 2 * buffer_bytes_);
  p.moments = reinterpret_cast<double*>(head + moments_);
  p.slots = reinterpret_cast<Slot*>(head + slots_);
  p.parameters = head;
  p.constants = head + constants_;
  p.records = reinterpret_cast<double*>(head + records_);
  p.first_step = job.first_step();
  p.knob = job.resume ? job.resume->knob : job.steering.start;
  p.integral = job.resume ? job.resume->integral : job.steering.start;
  return p;
}

Trace Layout::read_head(const std::byte* head, const Population& p, std::uint32_t step,
                        double seconds, const std::function<void(void* to)>& copy_body) const {
  Trace trace{.seconds = seconds + (job_->resume ? job_->resume->seconds : 0),
              .finished = step >= p.steps()};
  if (!trace.finished && job_->pausable && step > p.first_step) {
    Snapshot snapshot{step, p.knob, p.integral, trace.seconds,
                      std::vector<unsigned char>(head_bytes_ + body_bytes_)};
    std::memcpy(snapshot.memory.data(), head, head_bytes_);
    copy_body(&snapshot.memory[head_bytes_]);
    trace.snapshot = std::make_shared<Snapshot>(std::move(snapshot));
  }
  trace.columns = column::order + job_->rule.compiled->observables;
  trace.records.resize(record_count_);
  std::copy_n(reinterpret_cast<const double*>(head + records_), record_count_,
              trace.records.begin());
  return trace;
}

}  // namespace cavity::kernels
