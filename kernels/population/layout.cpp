#include "kernels/population/layout.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/lanes/math.hpp"
#include "kernels/population/plan.hpp"

namespace cavity::kernels {
namespace {

std::size_t aligned(std::size_t bytes) {
  return (bytes + Layout::alignment - 1) / Layout::alignment * Layout::alignment;
}

int most_inputs(const Inputs& inputs, const Steering& steering) {
  if (!inputs.poisson) return static_cast<int>(inputs.cumulative.size());
  return poisson_ceiling(std::max(inputs.mean, steering.knob == Knob::degree ? steering.high : 0));
}

Geometry geometry_of(const Job& job) {
  const CompiledRule& rule = *job.rule.compiled;
  // A run that is shorter than `measure_every` has only the cheap sums.
  if (job.members == 0 || job.members % member_multiple != 0 ||
      std::ssize(job.inputs) != rule.stages ||
      (job.schedule.block_length % job.schedule.measure_every != 0 &&
       job.schedule.measure_every <= job.schedule.generations())) {
    throw std::logic_error("malformed population job");
  }
  const std::uint32_t tiles = std::min<std::uint32_t>(
      rule.bands * rule.band_tiles, (1U << std::countr_zero(job.members)) / tile_size);
  Geometry geometry{.chunks = job.members / (tiles * tile_size),
                    .tiles = tiles,
                    .bands = static_cast<int>(tiles) / rule.band_tiles,
                    .window_bits = bits_for(std::min(tiles, most_window_slots))};
  geometry.first_slot = geometry.windows(neighbors * job.rule.fan) << geometry.window_bits;
  return geometry;
}

}  // namespace

Layout::Layout(const Job& job) : job_(&job), geometry_(geometry_of(job)) {
  const CompiledRule& rule = *job.rule.compiled;
  std::size_t end = aligned(job.rule.parameters.size());
  const auto reserve = [&end](std::size_t bytes) {
    return std::exchange(end, end + aligned(bytes));
  };
  int inputs = 0;
  for (int stage = 0; stage < rule.stages; ++stage) {
    const int most = most_inputs(job.inputs[stage], job.steering);
    laws_[stage] = reserve((most + 1) * sizeof(double));
    inputs = std::max(inputs, most);
  }
  const int slots = geometry_.first_slot + inputs * job.rule.fan;
  windows_ = geometry_.windows(slots);
  record_count_ = std::size_t{job.schedule.blocks} * (column::order + rule.observables);
  constants_ = reserve(rule.constants_size + job.rule.workspace);
  moments_ = reserve(job.rule.moments() * sizeof(double));
  tickets_ = reserve((geometry_.groups() + 1) * sizeof(std::uint32_t));
  slots_ = reserve(slots * sizeof(Slot));
  sources_ = reserve(windows_ * geometry_.tiles * sizeof(std::uint32_t));
  first_ranks_ = reserve(inputs * sizeof(std::uint32_t));
  // Lines are drawn in pairs.
  lines_ = reserve((rule.member_draws + rule.input_draws * inputs + 1) * sizeof(Line));
  other_lines_ = reserve((rule.measure_draws + 2) * sizeof(Line));
  window_lines_ = reserve((windows_ + 1) * sizeof(Line));
  records_ = reserve(record_count_ * sizeof(double));
  head_bytes_ = end;

  buffer_bytes_ = aligned(std::size_t{job.members} * job.rule.floats() * sizeof(float));
  const std::size_t sums = rule.observables + job.rule.moments();
  body_bytes_ =
      2 * buffer_bytes_ + aligned(sizeof(double) * sums * (geometry_.chunks + geometry_.groups()));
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
    if (job_->inputs[stage].poisson) continue;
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
  p.geometry = geometry_;
  p.stages = rule.stages;
  p.observables = rule.observables;
  p.cheap_observables = rule.cheap_observables;
  p.feedback = rule.feedback;
  p.informed_chance = to_chance(job.informed);
  p.start_line = lines_of(random_words({job.key, Purpose::start, 0}, 0, 0))[0];
  p.exports = job.keep_members;
  p.control = job.control;
  p.steering = job.steering;
  p.schedule = job.schedule;
  for (int stage = 0; stage < rule.stages; ++stage) {
    const Inputs& inputs = job.inputs[stage];
    p.laws[stage] = {.cumulative = reinterpret_cast<double*>(head + laws_[stage]),
                     .size = static_cast<int>(inputs.cumulative.size()),
                     .total = 1,
                     .poisson = inputs.poisson,
                     .poisson_mean = inputs.mean,
                     .graph_degree = inputs.poisson ? inputs.mean : inputs.graph_degree};
  }
  p.buffers = {reinterpret_cast<float*>(body), reinterpret_cast<float*>(body + buffer_bytes_)};
  p.sums = reinterpret_cast<double*>(body + 2 * buffer_bytes_);
  p.moments = reinterpret_cast<double*>(head + moments_);
  p.tickets = reinterpret_cast<std::uint32_t*>(head + tickets_);
  p.plan = {.slots = reinterpret_cast<Slot*>(head + slots_),
            .sources = reinterpret_cast<std::uint32_t*>(head + sources_),
            .first_ranks = reinterpret_cast<std::uint32_t*>(head + first_ranks_),
            .lines = reinterpret_cast<Line*>(head + lines_),
            .other_lines = reinterpret_cast<Line*>(head + other_lines_),
            .window_lines = reinterpret_cast<Line*>(head + window_lines_)};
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

std::vector<float> Layout::by_component(const float* buffer) const {
  const std::size_t count = job_->members;
  std::vector<float> members(count * job_->rule.floats());
  for (std::size_t first = 0; first < count; first += tile_size) {
    for (int x = 0; x < job_->rule.floats(); ++x, buffer += tile_size)
      std::copy_n(buffer, tile_size, &members[x * count + first]);
  }
  return members;
}

}  // namespace cavity::kernels
