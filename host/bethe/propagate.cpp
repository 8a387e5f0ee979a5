// Runs every start of every case, and sorts the endings into distinct fixed points.
#include <map>
#include <tuple>

#include "host/bethe/tap.hpp"
#include "host/reference/propagation.hpp"

namespace cavity {
namespace {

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
  Propagation(std::span<const Point> points, const BpOptions& options)
      : points_(points),
        options_(options),
        executor_(options.run),
        finish_([this](const MessageSet& set, const Ending& ending) { finish(set, ending); }),
        singles_(executor_, options, finish_),
        doubles_(executor_, options, finish_) {}

  std::vector<Inference> run() {
    progress_.rows = points_.size() * std::max(1, options_.on.instances);
    for_each_instance(points_, options_.on, [this](std::vector<Case> cases) {
      add(std::move(cases));
      return !(options_.run.cancelled && options_.run.cancelled());
    });
    repeat_slow_sets();
    doubles_.run();

    std::vector<Inference> results;
    for (std::size_t row = 0; row < points_.size(); ++row) {
      std::vector<Inference> firsts;
      for (int index = 0; index < options_.on.instances; ++index) {
        const auto endings = endings_.find({row, index});
        std::vector<Inference> found = endings == endings_.end()
                                           ? std::vector{Inference{points_[row]}}
                                           : endings->second.take_results();
        if (options_.on.instances == 1)
          std::ranges::move(found, std::back_inserter(results));
        else
          firsts.push_back(std::move(found.front()));
      }
      if (!firsts.empty()) results.push_back(average(std::move(firsts)));
    }
    return results;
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
          (options_.tap ? solve_tap : reference::propagate)(set, options_, finish_);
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
    progress_.updates += static_cast<double>(set.on->specification.sockets()) * ending.run.sweeps;
    progress_.rows_done += endings.complete() ? 1 : 0;
    if (options_.run.progress) options_.run.progress(progress_);
  }

  std::span<const Point> points_;
  const BpOptions& options_;
  Executor executor_;
  Finish finish_;
  Batch<float> singles_;
  Batch<double> doubles_;
  std::vector<MessageSet> slow_;
  std::map<std::pair<std::size_t, int>, Endings> endings_;
  Progress progress_;
};

}  // namespace

std::vector<Inference> belief_propagation(std::span<const Point> points, const BpOptions& options) {
  return Propagation(points, options).run();
}

Inference belief_propagation(const Model& model, const Ensemble& ensemble,
                             const BpOptions& options) {
  const Point point{model, ensemble};
  return belief_propagation(std::span(&point, 1), options).front();
}

}  // namespace cavity
