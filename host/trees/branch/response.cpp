#include "host/trees/branch/response.hpp"

#include <algorithm>
#include <numeric>

#include "host/numerics/statistics.hpp"
#include "host/trees/branch/outline.hpp"
#include "kernels/population/steering.hpp"

namespace cavity {
namespace {

using kernels::Knob;

/// The starts are the whole logits up to the first, or where the branch calls for it the second.
constexpr int usual_reach = 4;
constexpr int furthest_reach = 11;

/// The steps of the finite differences: in the start's logit, and in the log of the knob at its
/// usual precision.
constexpr double start_step = 0.3;
constexpr double knob_step = 0.2;
constexpr int replicas = 8;
constexpr double least_gain = 0.05;
/// A controller copes with a slope that is off by this much.
constexpr double slope_step = kernels::proportional_gain;
/// The starts are not quite fixed points, but their knobs are not off by this factor.
constexpr double far_stronger = 1.5;

struct Trial {
  Response response;
  std::uint32_t members;
  /// The knob's distance from its origin lies between these.
  double low;
  double high;
  /// The first generation's u at those.
  double at_low = -INFINITY;
  double at_high = INFINITY;
  bool hidden = false;

  [[nodiscard]] double bracket() const { return std::log(high / low); }
};

class Pilot {
 public:
  Pilot(Session& session, Problem problem, const Axis& axis)
      : session_(session), problem_(std::move(problem)), axis_(axis) {
    // Selection compares a member with that of two generations before, which must be a leaf too.
    if (selects() && problem_.settling == 1) problem_.settling = 2;
  }

  std::vector<Response> run() {
    std::vector<double> starts(2 * usual_reach + 1);
    std::iota(starts.begin(), starts.end(), -usual_reach);
    add(starts);
    // A fold may lie beyond either end, and so may the end of a weak start's branch.
    while (trials_.back().response.start < furthest_reach &&
           trials_.back().response.slope > 1 / slope_doubt && !trials_.back().response.beyond) {
      add({trials_.back().response.start + 1});
    }
    const double steepest =
        problem_.observer.init < 1 && problem_.informs() ? INFINITY : 1 / slope_doubt;
    while (trials_.front().response.start > -furthest_reach && !trials_.front().hidden &&
           trials_.front().response.slope < steepest && !trials_.front().response.beyond) {
      add({trials_.front().response.start - 1});
    }
    add(between_unlike());
    add(between_unlike());
    std::vector<Response> responses;
    for (const Trial& trial : trials_) {
      // The branch falls steeply from the last hidden point, and the outline must know that.
      if (trial.hidden && !(&trial)[1].hidden && !(&trial)[1].response.beyond) {
        const double start = trial.response.start;
        responses.push_back(
            {start, start, axis_.origin + axis_.sign() * trial.low, 2 * slope_doubt});
      }
      // Where all members are ordered or none, nothing responds.
      const bool saturated = std::abs(trial.response.u) > std::log(trial.members);
      if (!trial.hidden && (!saturated || (responses.empty() && &trial == &trials_.back())))
        responses.push_back(trial.response);
    }
    std::ranges::sort(responses, {}, &Response::u);
    // Where the knob was not seen to act, a controller is safest with the largest gain nearby.
    for (std::size_t i = 0; i < responses.size(); ++i) {
      if (responses[i].gain > least_gain) continue;
      responses[i].gain = std::max({1.0, responses[i - std::min<std::size_t>(i, 1)].gain,
                                    responses[std::min(i + 1, responses.size() - 1)].gain});
    }
    return responses;
  }

 private:
  [[nodiscard]] bool selects() const { return axis_.knob == Knob::selection; }
  [[nodiscard]] double strongest() const { return std::abs(axis_.limit - axis_.origin); }
  [[nodiscard]] double weakest() const {
    return selects() ? -axis_.limit - axis_.origin : 0x1p-20 * strongest();
  }

  /// Starts between neighbors whose slopes are too far apart to interpolate, near a possible fold.
  [[nodiscard]] std::vector<double> between_unlike() const {
    std::vector<double> starts;
    for (std::size_t i = 1; i < trials_.size(); ++i) {
      const Response& low = trials_[i - 1].response;
      const Response& high = trials_[i].response;
      const auto [least, most] = std::minmax(low.slope, high.slope);
      if (!trials_[i - 1].hidden && !trials_[i].hidden && !(low.beyond && high.beyond) &&
          least < 1 + slope_step && most > 1 - slope_step && most - least > slope_step) {
        starts.push_back((low.start + high.start) / 2);
      }
    }
    return starts;
  }

  void add(const std::vector<double>& starts) {
    for (const double start : starts) {
      const std::uint32_t members = members_to_hold(logistic(-std::abs(start)) / 2);
      trials_.push_back({{.start = start},
                         std::max(default_members(problem_, 2048, 512), members),
                         weakest(),
                         strongest()});
    }
    std::ranges::sort(trials_, {}, [](const Trial& trial) { return trial.response.start; });
    std::vector<Trial*> fresh;
    for (Trial& trial : trials_) {
      if (std::ranges::count(starts, trial.response.start) > 0) fresh.push_back(&trial);
    }
    // Where few members decide the result, the pilot itself needs more.
    for (int tries = 0; tries < 3 && !fresh.empty(); ++tries) {
      bisect(fresh);
      std::erase_if(fresh, std::mem_fn(&Trial::hidden));
      differentiate(fresh);
      std::erase_if(fresh, [&](const Trial* trial) {
        return tries == 2 || trial->response.beyond ||
               trial->response.noise < (trial->response.slope > 1 / slope_doubt ? 1 : growth_step) *
                                           roughest * trial->members;
      });
      for (Trial* trial : fresh) {
        *trial = {trial->response, at_least(8.0 * trial->members), trial->low / 2, 2 * trial->high};
        trial->low = std::max(trial->low, weakest());
        trial->high = std::min(trial->high, strongest());
      }
    }
  }

  [[nodiscard]] Task task(const Trial& trial, double start, double distance, int replica) const {
    const double value = axis_.origin + axis_.sign() * distance;
    Task task = fixed_task(problem_, axis_.knob, value, trial.members, {0, 2, 1, cheap_sums_only},
                           problem_.key.with("pilot").with(trial.response.start).with(replica));
    task.job.informed = logistic(start);
    return task;
  }

  /// After the first generation or the second. It is finite even if no member is ordered, or all.
  [[nodiscard]] double u_of(const Trial& trial, const kernels::Trace& trace, int block) const {
    const double least = 1e-3 / trial.members;
    return logit(std::clamp(trace.at(block, kernels::column::order) / problem_.facts.max_order,
                            least, 1 - least));
  }

  /// Marks the trials that no run from the observer's start comes near.
  void hide() {
    // Side information leads a weak start up from below. Without it, none matters below itself.
    const double init = problem_.observer.init;
    const double unvisited =
        init == 1 || (init == 0 && !problem_.informs()) ? INFINITY : logit(init) - 2;
    double above = INFINITY;
    for (std::size_t i = trials_.size(); i-- > 0;) {
      Trial& trial = trials_[i];
      trial.hidden = trial.low > far_stronger * above && trial.response.start < unvisited;
      above = std::min(above, trial.high);
    }
  }

  /// Finds the knob at which the second generation has the order of the first.
  void bisect(std::vector<Trial*> open) {
    const auto middle = [&](const Trial& trial) {
      const double mean = std::sqrt(trial.low * trial.high);
      // Large degrees are slow to run, so they are tried last.
      return axis_.knob == Knob::degree ? std::min(mean, 4 * std::max(1.0, trial.low)) : mean;
    };
    const double precision = knob_precision / (selects() ? -axis_.origin : 1);
    while (!open.empty()) {
      std::vector<Task> tasks;
      for (Trial* trial : open) {
        // A message that one factor in a member's many can send must not be missing by chance.
        if (axis_.knob == Knob::degree && problem_.facts.branching > 1)
          trial->members = std::max(trial->members, members_to_hold(1 / middle(*trial)));
        tasks.push_back(task(*trial, trial->response.start, middle(*trial), -1));
      }
      const std::vector<kernels::Trace> traces = session_.run(tasks);
      for (std::size_t i = 0; i < open.size(); ++i) {
        const double first = u_of(*open[i], traces[i], 0);
        const double second = u_of(*open[i], traces[i], 1);
        // Where the order has saturated, or sunk to what side information gives, only noise tells
        // the two apart. It is then far from its start.
        const double moved = second - open[i]->response.start;
        const bool grows =
            moved > -1 && (second > first || (moved > 1 && first - second < moved / 2));
        (grows ? open[i]->at_high : open[i]->at_low) = first;
        (grows ? open[i]->high : open[i]->low) = middle(*open[i]);
      }
      hide();
      std::erase_if(open, [&](const Trial* trial) {
        // Close to full order, a knob may act so strongly that it must be known better.
        const double change = trial->at_high - trial->at_low;
        return trial->hidden || trial->bracket() < precision / 64 ||
               (trial->bracket() < precision &&
                (change < start_step / 2 || (std::isinf(change) && trial->response.start < 2)));
      });
    }
  }

  /// The runs of a difference share their random numbers.
  void differentiate(const std::vector<Trial*>& trials) {
    const auto step_of = [](const Trial& trial) {
      return knob_step / knob_precision * trial.bracket();
    };
    std::vector<Task> tasks;
    for (const Trial* trial : trials) {
      const double step = step_of(*trial);
      const double start = trial->response.start;
      const double distance = std::max(trial->high, selects() ? weakest() * std::exp(step) : 0);
      for (int replica = 0; replica < replicas; ++replica) {
        tasks.push_back(task(*trial, start, distance, replica));
        tasks.push_back(replica % 2 == 0 ? task(*trial, start - start_step, distance, replica)
                                         : task(*trial, start, distance / std::exp(step), replica));
      }
    }
    if (tasks.empty()) return;
    const std::vector<kernels::Trace> traces = session_.run(tasks);
    const kernels::Trace* trace = traces.data();
    for (Trial* trial : trials) {
      std::vector<std::array<double, 2>> runs;
      // By what was changed, and then by generation.
      std::array<std::array<double, 2>, 2> changes{};
      for (int replica = 0; replica < replicas; ++replica, trace += 2) {
        runs.push_back({u_of(*trial, trace[0], 0), u_of(*trial, trace[0], 1)});
        for (const int block : {0, 1})
          changes[replica % 2][block] += runs.back()[block] - u_of(*trial, trace[1], block);
      }
      Response& found = trial->response;
      found.u = mean_of(runs, [](const auto& run) { return run[0]; }).value;
      found.knob = axis_.origin + axis_.sign() * trial->high;
      found.beyond = trial->high == strongest() || trial->low == weakest();
      // Least squares over both generations, in each of which the change is multiplied by the
      // slope.
      const auto [once, twice] = changes[0];
      const double made = start_step * replicas / 2;
      found.slope = std::max(0.0, once * (made + twice) / (made * made + once * once));
      // The second generation has the knob's own effect, and the slope times that on the first.
      // Too high a gain only makes a controller slow, so noise is not allowed to lower it much.
      const auto [first, second] = changes[1];
      found.gain =
          std::max(second - found.slope * first, (first + second) / (3 + 2 * found.slope)) /
          (step_of(*trial) * replicas / 2);
      const auto surprise = [&](const auto& run) { return run[1] - found.slope * run[0]; };
      found.noise = std::pow(mean_of(runs, surprise).error, 2) * replicas * trial->members;
    }
  }

  Session& session_;
  Problem problem_;
  const Axis& axis_;
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Response> measure_responses(Session& session, const Problem& problem,
                                        const Axis& axis) {
  return Pilot(session, problem, axis).run();
}

Response response_at(const std::vector<Response>& responses, double u) {
  const auto above = std::ranges::upper_bound(responses, u, {}, &Response::u);
  Response between = above == responses.end() ? responses.back() : *above;
  if (above == responses.begin() || above == responses.end()) {
    between.start += u - between.u;
    // Where few members carry the order, or the lack of it, their number sets the noise.
    const double rarer = logistic(-std::abs(between.u));
    between.noise *=
        std::max(1.0, std::min(1.0, between.noise * rarer) * rarer / logistic(-std::abs(u)));
  } else {
    between.beyond = above->beyond && above[-1].beyond;
    const double share = (above->u - u) / (above->u - above[-1].u);
    for (const auto field :
         {&Response::start, &Response::knob, &Response::slope, &Response::gain, &Response::noise})
      between.*field = std::lerp(between.*field, above[-1].*field, share);
  }
  between.u = u;
  return between;
}

Task fixed_task(const Problem& problem, Knob knob, double value, std::uint32_t members,
                const kernels::Schedule& schedule, Key key) {
  Task task = make_task(with_knob(problem, knob, value), members, schedule, key);
  task.job.steering.start = value;
  // Only a controller applies a selection. This one has no room to move.
  if (knob == Knob::selection) task.job.steering = {knob, 1, value, 0, 0, value, value};
  return task;
}

Problem with_knob(Problem problem, Knob knob, double value) {
  if (knob == Knob::rule) problem.control = value;
  if (knob == Knob::degree) problem.inputs.back().mean = problem.inputs.back().graph_degree = value;
  return problem;
}

}  // namespace cavity
