#include "host/instances/propagation/plan.hpp"

#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "host/instances/solution.hpp"

namespace cavity {
namespace {

using Node = kernels::bp::Node;

/// A float that holds a sum of logs of this size is still good to five digits.
constexpr double single_limit = 64;

struct Sizes {
  /// Of the sum of the logs at any variable. Each message adds some rounding, however weak it is.
  double largest = 0;
  bool hard = false;
  /// There is a field, but too weak for a float to carry to five digits.
  bool faint = false;
};

Sizes measure(const Specification& model) {
  Sizes sizes;
  std::vector<float> sums(model.variables());
  const bool all_alike = model.node != Node::variable && !model.couplings;
  double range = 0;
  for (std::size_t factor = 0; factor < model.factors(); ++factor) {
    if (factor == 0 || !all_alike) {
      const bool hard = model.is_hard(factor);
      sizes.hard = sizes.hard || hard;
      range = std::max(model.range(factor), hard ? 1 : 0.25);
    }
    for (const std::uint32_t v : model.scope(factor)) sums[v] += static_cast<float>(range);
    sizes.largest = std::max(sizes.largest, static_cast<double>(model.scope(factor).size()));
  }
  const double prior =
      model.prior.empty() ? 0 : std::ranges::max(model.prior) - std::ranges::min(model.prior);
  double strongest = 0;
  for (std::size_t v = 0; v < sums.size(); ++v) {
    const double field = prior + (model.fields ? 2 * std::abs((*model.fields)[v]) : 0);
    strongest = std::max(strongest, field);
    sizes.largest = std::max(sizes.largest, sums[v] + field);
  }
  sizes.faint = strongest > 0 && strongest < 1e-2;
  return sizes;
}

bool is_ferromagnet(const Specification& model) {
  if ((model.node != Node::ising && model.node != Node::potts) || !model.affinity.empty())
    return false;
  if (!model.couplings) return model.same > model.other;
  return std::ranges::all_of(*model.couplings,
                             [&](double coupling) { return coupling * model.same >= 0; });
}

void check(const BpOptions& options) {
  if (options.damping &&
      (std::isnan(*options.damping) || *options.damping < 0 || *options.damping >= 1)) {
    throw InputError(
        fmt::format("`damping` must be at least 0 and below 1, not {}", *options.damping));
  }
  if (options.tolerance &&
      (std::isnan(*options.tolerance) || *options.tolerance <= 0 || *options.tolerance >= 1)) {
    throw InputError(fmt::format("`tol` must be above 0 and below 1, not {}", *options.tolerance));
  }
  if (options.max_iterations.value_or(1) < 1)
    throw InputError("`max-iterations` must be at least 1");
}

}  // namespace

Plan make_plan(const Specification& model, const BpOptions& options, bool forest) {
  check(options);
  const Sizes sizes = measure(model);
  if (sizes.largest > 1e11)
    throw InputError("the log weights at one variable add up to more than 1e11");
  Plan plan{options.precision};
  if (plan.precision == Precision::automatic) {
    // A forest is to be exact, and a deep one multiplies its rounding on the way to the root.
    const bool enough = sizes.largest <= single_limit && !sizes.faint && !forest &&
                        options.tolerance.value_or(1) >= 1e-6;
    plan.precision = enough ? Precision::single : Precision::twice;
  }
  if (options.tap || options.run.backend == Backend::reference) plan.precision = Precision::twice;
  const double rounding = plan.precision == Precision::single
                              ? std::max(1e-6, 1.2e-7 * sizes.largest)
                              : std::max(1e-12, 1e-15 * sizes.largest);
  // On a forest the plain iteration is exact after as many sweeps as the longest path has edges.
  const bool finite = forest && model.affinity.empty() && !options.tap;
  const double usual = std::clamp(1e10 / (static_cast<double>(model.sockets()) + 1), 1e3, 1e4);
  const double sweeps =
      finite ? std::max(usual, static_cast<double>(model.variables()) + 2) : usual;
  plan.run = {.tolerance = options.tolerance.value_or(rounding),
              .most_sweeps = static_cast<std::uint32_t>(options.max_iterations.value_or(sweeps)),
              .adapts = !options.damping && !finite,
              .may_saturate = sizes.hard && !finite,
              .step = 1 - options.damping.value_or(0)};

  if (options.start == Start::planted && truth_of(model, options.on).empty()) {
    throw InputError("`start` planted needs planted states: sbm, `planted` or `truth`");
  }
  plan.starts.assign(options.run.replicas.value_or(1), Start::random);
  if (options.start != Start::automatic) {
    plan.starts.front() = options.start;
  } else if (finite) {
    plan.starts.front() = Start::uniform;
  } else if (is_ferromagnet(model)) {
    plan.starts.front() = Start::positive;
    // With more than two colors, an ordered and a disordered fixed point can both be stable.
    plan.best_only = model.q > 2 && !options.run.replicas;
    if (plan.best_only) plan.starts.push_back(Start::random);
  }
  return plan;
}

Starter::Starter(const Case& on, const BpOptions& options, Start start, int number)
    : start_(start),
      truth_(truth_of(on.specification, options.on)),
      random_(Key(options.run.seed).with("start").with(on.index).with(number)) {
  const Specification& model = on.specification;
  // The sum at a variable is then of order 1, whatever the degree.
  spread_ = 2 / std::sqrt(std::max(1.0, static_cast<double>(model.sockets()) /
                                            static_cast<double>(model.variables())));
  double field = model.prior.empty() ? 0 : model.prior[0] - model.prior[1];
  if (model.fields) {
    for (const double own : *model.fields)
      field += 2 * own / static_cast<double>(model.variables());
  }
  // A ferromagnet that was not told which way to start follows its field.
  if (options.start == Start::automatic && field < 0) favored_ = 1;
}

void Starter::next(std::uint32_t variable, std::span<double> logs) {
  // Strong, but no zero: a zero would be taken as proved.
  constexpr double against = -30;
  const int favored = start_ == Start::planted ? truth_[variable] : favored_;
  const bool points = (start_ == Start::planted || start_ == Start::positive) && favored >= 0 &&
                      favored < std::ssize(logs);
  for (double& log : logs) log = start_ == Start::random ? -spread_ * random_.uniform() : 0;
  if (!points) return;
  std::ranges::fill(logs, against);
  logs[favored] = 0;
}

}  // namespace cavity
