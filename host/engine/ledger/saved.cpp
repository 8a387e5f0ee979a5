// This file is part of the digest that every key starts from, so its fields may change freely.
#include "host/engine/ledger/saved.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <cstring>
#include <sstream>

#include "host/engine/ledger/build.hpp"
#include "host/numerics/markov/tables.hpp"

namespace cavity {

// NOLINTBEGIN(misc-use-anonymous-namespace): cereal looks for these in their types' namespaces
template <class Archive>
static void serialize(Archive& archive, Estimate& estimate) {
  archive(estimate.value, estimate.error);
}

template <class Archive>
static void serialize(Archive& archive, Inference& r) {
  archive(r.status, r.variables, r.solved, r.log_z, r.free_entropy, r.energy, r.entropy,
          r.magnetization, r.density, r.accuracy, r.starts, r.fixed_points, r.iterations,
          r.residual, r.damping, r.precision, r.updates_per_second, r.states, r.marginals,
          r.factor_marginals, r.local, r.local_marginal);
}

template <class Archive>
static void serialize(Archive& archive, HistogramBin& bin) {
  archive(bin.value, bin.probability);
}

template <class Archive>
static void serialize(Archive& archive, PointToSet& one) {
  archive(one.radius, one.graph, one.tree);
}

template <class Archive>
static void serialize(Archive& archive, Sampling& r) {
  archive(r.status, r.unsettled, r.variables, r.replicas, r.sweeps, r.warmup, r.updates_per_second,
          r.energy, r.magnetization, r.abs_magnetization, r.density, r.overlap, r.sphericity,
          r.autocorrelation_time, r.reversal_time, r.flip_rate, r.histogram, r.types,
          r.point_to_set);
}

namespace kernels {

template <class Archive>
static void serialize(Archive& archive, Trace& trace) {
  archive(trace.columns, trace.records, trace.members, trace.seconds, trace.finished);
}

template <class Archive>
static void serialize(Archive& archive, Snapshot& snapshot) {
  archive(snapshot.step, snapshot.knob, snapshot.integral, snapshot.seconds, snapshot.memory);
}

namespace peel {

template <class Archive>
static void serialize(Archive& archive, Outcome& outcome) {
  archive(outcome.equations, outcome.variables, outcome.onset);
}

}  // namespace peel
}  // namespace kernels
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

template <class... Values>
std::string bytes_of(const Values&... values) {
  std::ostringstream out;
  cereal::BinaryOutputArchive{out}(values...);
  return std::move(out).str();
}

template <class... Values>
Key hashed(Key key, const Values&... values) {
  const std::string bytes = bytes_of(values...);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    key = key.with(word);
  }
  return key.with(bytes.size());
}

Key with_instance(Key key, const Instance& instance) {
  key = hashed(key, instance.planted);
  if (const Graph* graph = instance.graph())
    return hashed(key, graph->vertices, graph->edges, graph->weights);
  const FactorGraph& graph = *instance.factors();
  key = hashed(key, graph.states());
  for (std::size_t factor = 0, socket = 0; factor < graph.factors(); ++factor) {
    key = key.with(static_cast<int>(graph.kind(factor))).with(graph.scope(factor).size());
    for (const std::uint64_t variable : graph.scope(factor))
      key = key.with(2 * variable + (graph.negated(socket++) ? 1 : 0));
    for (const double weight : graph.table(factor)) key = key.with(weight);
  }
  return key;
}

Key with_options(Key key, const InstanceOptions& on, const RunOptions& run) {
  return hashed(on.instance ? with_instance(key, *on.instance) : key, on.graph_seed, on.fields,
                on.evidence, on.truth, on.keep_marginals, on.keep_factor_marginals, on.local,
                run.seed, run.replicas);
}

}  // namespace

template <class Result>
std::string encode(const Result& result) {
  // A kept state is an optional ending of format 1.
  if constexpr (std::is_same_v<Result, kernels::Trace>) {
    if (result.state) return bytes_of(result, result.state->contents());
  }
  return bytes_of(result);
}

template <class Result>
Result decode(std::string_view bytes) {
  std::istringstream in{std::string(bytes)};
  Result result;
  cereal::BinaryInputArchive{in}(result);
  if constexpr (std::is_same_v<Result, kernels::Trace>) {
    if (const auto used = static_cast<std::size_t>(in.tellg()); used < bytes.size())
      result.state =
          kernels::State::on_host(decode<std::vector<unsigned char>>(bytes.substr(used)));
  }
  return result;
}

#define CAVITY_SAVED(...)                          \
  template std::string encode(const __VA_ARGS__&); \
  template __VA_ARGS__ decode<__VA_ARGS__>(std::string_view);
CAVITY_SAVED(kernels::Trace)
CAVITY_SAVED(kernels::Snapshot)
CAVITY_SAVED(std::vector<Inference>)
CAVITY_SAVED(Sampling)
CAVITY_SAVED(std::pair<std::vector<kernels::peel::Outcome>, double>)
CAVITY_SAVED(std::tuple<std::string, std::uint64_t, std::map<std::size_t, std::string>>)

Key key_of(const kernels::Job& job) {
  const kernels::Steering& s = job.steering;
  const kernels::Schedule& t = job.schedule;
  const kernels::CompiledRule& rule = *job.rule.compiled;
  Key key =
      hashed(Key(kernels_digest()).with(rule.name), rule.variant, rule.digest, job.rule.parameters,
             job.rule.width, job.control, job.members, job.key, job.informed, job.keep_members,
             job.keep_state, s.knob, s.target, s.start, s.origin, s.gain, s.low, s.high, t.warmup,
             t.blocks, t.block_length, t.measure_every, t.settling);
  for (const kernels::Inputs& inputs : job.inputs)
    key = hashed(key, inputs.cumulative, inputs.poisson, inputs.mean, inputs.graph_degree);
  return job.start ? hashed(key, job.start->contents()) : key;
}

Key key_of(const kernels::peel::Job& job) {
  return hashed(Key(kernels_digest()).with("peel"), job.shape.key, job.shape.arity,
                job.shape.equations, job.shape.variables, job.shape.onset, job.first_sample,
                job.samples);
}

Key key_of(const BpOptions& o) {
  return hashed(with_options(Key(library_digest()).with("bp"), o.on, o.run), o.start, o.precision,
                o.damping, o.tolerance, o.max_iterations, o.tap);
}

Key key_of(const SampleOptions& o) {
  return hashed(with_options(Key(library_digest()).with("sample"), o.on, o.run), o.dynamics,
                o.start, o.global_flip, o.sweeps, o.warmup, o.keep_histogram, o.keep_types,
                o.radii);
}

Key with_point(Key key, const Point& point) {
  key = hashed(key, point.model.name, point.model.values, point.ensemble.values,
               point.ensemble.degrees, point.ensemble.offspring);
  if (const auto& tables = point.model.tables) {
    key = hashed(key, tables->broadcast.law, tables->mean_degree);
    for (const Kernel& kernel : tables->broadcast.kernels) key = hashed(key, kernel.rows);
  }
  return key;
}

}  // namespace cavity
