// Runs every start of every case, and sorts the endings into distinct fixed points.
#include <chrono>
#include <map>
#include <tuple>

#include "host/instances/propagation/batch.hpp"
#include "host/reference/instances.hpp"

namespace cavity {
namespace {

void solve_plainly(const MessageSet& set, const BpOptions& options, const Finish& finish) {
  const Specification& model = set.on->specification;
  Starter starter(*set.on, options, set.start, set.number);
  const auto begin = std::chrono::steady_clock::now();
  const reference::Messages found =
      reference::propagate(model, set.run, std::bind_front(&Starter::next, &starter),
                           [&] { return options.run.cancelled && options.run.cancelled(); });
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - begin;
  const auto read = [&](std::size_t socket, std::span<double> logs) {
    std::copy_n(&found.logs[found.first[socket]], logs.size(), logs.begin());
  };
  const double updates = static_cast<double>(model.sockets()) * found.run.sweeps;
  finish(set, {found.run, Precision::twice, updates / std::max(seconds.count(), 1e-9),
               [&] { return evaluate_beliefs(model, read, found.mean_field, options.on); }});
}

namespace bp = kernels::bp;

/// Two fixed points are one if no marginal differs by more than this.
constexpr double same_within = 1e-3;

/// The endings of one case.
class Endings {
 public:
  Endings(const Point& point, const Plan& plan)
      : point_(&point), waiting_(plan.starts.size()), best_only_(plan.best_only) {}

  void add(const MessageSet& set, const Ending& ending, const InstanceOptions& options) {
    const bp::Outcome outcome = ending.run.outcome;
    Solution solution{.status = outcome == bp::Outcome::running ? Status::interrupted
                                                                : Status::contradiction};
    if (outcome == bp::Outcome::converged || outcome == bp::Outcome::exhausted)
      solution = ending.evaluate();
    if (solution.status == Status::ok && outcome == bp::Outcome::exhausted)
      solution.status = Status::not_converged;
    // Messages that run down to their floor may look still, but contradict one another.
    const bool runaway = solution.log_z < bp::log_floor / 10 || ending.run.residual > 1e3;
    if (runaway && ending.run.may_saturate && !solution.marginals.empty())
      solution = {.status = Status::not_converged};
    const auto known =
        std::ranges::find_if(found_, [&](const Found& other) { return is_same(other, solution); });
    if (known != found_.end()) {
      ++known->result.starts;
      known->number = std::min(known->number, set.number);
    } else {
      Inference result = summarize(*point_, set.on->specification, options, solution);
      result.starts = 1;
      result.iterations = ending.run.sweeps;
      result.residual = solution.status == Status::contradiction ? 0 : ending.run.residual;
      result.damping = 1 - ending.run.step;
      result.precision = ending.precision;
      result.updates_per_second = ending.updates_per_second;
      found_.push_back({std::move(result), std::move(solution.marginals), set.number});
    }
    if (--waiting_ > 0) return;
    for (Found& one : found_) one.marginals = {};
  }

  [[nodiscard]] bool complete() const { return waiting_ == 0; }

  [[nodiscard]] bool interrupted() const {
    return std::ranges::any_of(
        found_, [](const Found& one) { return one.result.status == Status::interrupted; });
  }

  std::vector<Inference> take_results() {
    // A contradiction is a proof, so it comes first. Rounding must not put a copy under a symmetry
    // ahead of the first start.
    std::ranges::stable_sort(found_, {}, [](const Found& one) {
      const Status status = one.result.status;
      const double lead = one.number == 0 ? 1e-8 : 0;
      return std::tuple(status != Status::contradiction, status != Status::ok,
                        -one.result.free_entropy.value_or(Estimate{}).value - lead);
    });
    std::vector<Inference> results;
    results.reserve(found_.size());
    for (Found& one : found_) results.push_back(std::move(one.result));
    const auto distinct =
        static_cast<int>(std::ranges::count(results, Status::ok, &Inference::status));
    for (Inference& one : results) one.fixed_points = distinct;
    if (best_only_ && !results.empty()) results.resize(1);
    return results;
  }

 private:
  struct Found {
    Inference result;
    std::vector<double> marginals;
    int number;  ///< of its first start
  };

  static bool is_same(const Found& known, const Solution& solution) {
    if (known.result.status != solution.status) return false;
    return solution.status != Status::ok ||
           std::ranges::equal(known.marginals, solution.marginals,
                              [](double a, double b) { return std::abs(a - b) <= same_within; });
  }

  const Point* point_;
  std::size_t waiting_;
  bool best_only_;
  std::vector<Found> found_;
};

class Propagation {
 public:
  Propagation(std::span<const Point> points, const BpOptions& options, Executor& executor,
              const DeliverPart<std::vector<Inference>>& deliver)
      : points_(points),
        options_(options),
        executor_(executor),
        deliver_(deliver),
        finish_([this](const MessageSet& set, const Ending& ending) { finish(set, ending); }),
        singles_(executor_, options, finish_),
        doubles_(executor_, options, finish_) {}

  void run(std::span<const PartOfRow> wanted) {
    for_each_instance(points_, options_.on, wanted, [this](std::vector<Case> cases) {
      add(std::move(cases));
      return !(options_.run.cancelled && options_.run.cancelled());
    });
    repeat_slow_sets();
    doubles_.run();
  }

 private:
  void add(std::vector<Case> cases) {
    const std::vector<bool> cyclic = find_components(cases.front().specification).cyclic;
    const bool forest = std::ranges::count(cyclic, true) == 0;
    // What the sets of one job must have in common. Arrays are numbered by their first use.
    std::map<std::tuple<Precision, bp::Node, int, bool, std::size_t, std::size_t>,
             std::vector<MessageSet>>
        alike;
    std::map<SharedValues, std::size_t> arrays;
    const auto number_of = [&](const SharedValues& values) {
      return arrays.try_emplace(values, arrays.size()).first->second;
    };
    for (Case& one : cases) {
      const auto on = std::make_shared<const Case>(std::move(one));
      const Specification& model = on->specification;
      const Plan plan = make_plan(model, options_, forest);
      endings_.try_emplace({on->row, on->index}, points_[on->row], plan);
      auto& sets = alike[{plan.precision, model.node, model.q, model.affinity.empty(),
                          number_of(model.couplings), number_of(model.fields)}];
      for (int number = 0; number < std::ssize(plan.starts); ++number)
        sets.push_back({on, plan.run, plan.starts[number], number});
    }
    for (const auto& [key, sets] : alike) {
      if (options_.tap || executor_.device().backend == Backend::reference) {
        for (const MessageSet& set : sets)
          (options_.tap ? solve_tap : solve_plainly)(set, options_, finish_);
      } else if (std::get<Precision>(key) == Precision::single) {
        singles_.add(sets);
      } else {
        doubles_.add(sets);
      }
    }
    if (!slow_.empty()) repeat_slow_sets();
  }

  /// A slow approach, as near a critical point, stops far from the fixed point in float.
  void repeat_slow_sets() {
    singles_.run();
    BpOptions exacting = options_;
    exacting.precision = Precision::twice;
    for (MessageSet& set : std::exchange(slow_, {})) {
      set.run = make_plan(set.on->specification, exacting, false).run;
      doubles_.add(std::span(&set, 1));
    }
  }

  void finish(const MessageSet& set, const Ending& ending) {
    constexpr std::uint32_t longest_closing = 50;
    if (ending.precision == Precision::single && options_.precision == Precision::automatic &&
        !options_.tolerance && ending.run.outcome == bp::Outcome::converged &&
        ending.run.closing > longest_closing) {
      slow_.push_back(set);
      return;
    }
    Endings& endings = endings_.at({set.on->row, set.on->index});
    endings.add(set, ending, options_.on);
    if (!endings.complete()) return;
    const bool finished = !endings.interrupted();
    std::vector<Inference> results = endings.take_results();
    // A start that was cut short might have ended elsewhere.
    for (Inference& result : results)
      result.status = finished ? result.status : Status::interrupted;
    if (options_.on.instances > 1) results.resize(1);
    endings_.erase({set.on->row, set.on->index});
    deliver_({set.on->row, set.on->index}, std::move(results), finished);
  }

  std::span<const Point> points_;
  const BpOptions& options_;
  Executor& executor_;
  const DeliverPart<std::vector<Inference>>& deliver_;
  Finish finish_;
  Batch<float> singles_;
  Batch<double> doubles_;
  std::vector<MessageSet> slow_;
  std::map<std::pair<std::size_t, int>, Endings> endings_;
};

/// A point's results, from those of its instances.
std::vector<Inference> gather(const Point& point, const InstanceOptions& options,
                              std::vector<std::vector<Inference>> instances) {
  instances.resize(options.instances, {Inference()});
  std::vector<Inference> results;
  for (std::vector<Inference>& found : instances)
    std::ranges::move(found, std::back_inserter(results));
  std::shared_ptr<const Instance> instance = options.instance;
  for (Inference& result : results) {
    result.point = point;
    if (result.states.empty() || result.instance) continue;
    // It comes from a checkpoint or from another process.
    if (!instance) instance = std::make_shared<Instance>(generate(point, options.graph_seed));
    result.instance = instance;
  }
  return options.instances > 1 ? std::vector{average(std::move(results))} : results;
}

}  // namespace

std::vector<Inference> belief_propagation(std::span<const Point> points, const BpOptions& options) {
  using Part = std::vector<Inference>;
  Executor executor(options.run);
  all_cases(points, options.on);
  const Key key = needs_keys(options.run) ? key_of(options) : Key();
  std::vector<Part> by_row(points.size());
  solve_parts<Part>(
      options.run, executor.device().backend, std::vector(points.size(), options.on.instances),
      [&](PartOfRow part) {
        return with_point(key, points[part.row]).with(part.index).with(options.on.instances > 1);
      },
      [&](std::span<const PartOfRow> wanted, const DeliverPart<Part>& deliver) {
        Propagation(points, options, executor, deliver).run(wanted);
      },
      [&](std::size_t row, std::vector<Part> instances, bool /*whole*/) {
        by_row[row] = gather(points[row], options.on, std::move(instances));
        return to_rows(by_row[row]);
      });
  Part results;
  for (Part& found : by_row) std::ranges::move(found, std::back_inserter(results));
  return results;
}

Inference belief_propagation(const Model& model, const Ensemble& ensemble,
                             const BpOptions& options) {
  const Point point{model, ensemble};
  return belief_propagation(std::span(&point, 1), options).front();
}

}  // namespace cavity
