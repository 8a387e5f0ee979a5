#include "host/models/spins/pair.hpp"

#include "host/models/parameters.hpp"
#include "host/reference/rules.hpp"

namespace cavity {
namespace {

using enum Approach::Aim;
using kernels::Bonds;
using kernels::PairKind;
using parameter::largest_beta;

/// The Ising and Potts models, in the units of the second.
class Spins {
 public:
  Spins(const PottsChannel& channel, const Setting& setting, const Approach& approach)
      : setting_(setting),
        approach_(approach),
        kind_(setting.model.name == "ising" ? PairKind::ising : PairKind::potts),
        scale_(kind_ == PairKind::ising ? 2 : 1),
        q_(channel.q),
        bonds_(static_cast<Bonds>(setting.get("couplings").value_or(0))),
        sign_(channel.antiferro ? -1 : 1),
        ferro_(bonds_ == Bonds::equal && sign_ > 0),
        strength_(std::min(channel.strength, kernels::endless)),
        field_(scale_ * setting.get("field").value_or(0)),
        spread_(scale_ * setting.get("random-field").value_or(0)) {
    check(channel);
    // What is metastable in an Ising ferromagnet is the state against the field.
    if (approach.aim == spinodal && q_ == 2) field_ = -std::abs(field_);
  }

  [[nodiscard]] Equilibrium build() const {
    Equilibrium built{problem()};
    const OneNumber number = one_number(setting_.offspring);
    // A scan of a field follows one solution down to 0, though another exists only there.
    const bool symmetric = field_ == 0 && spread_ == 0 &&
                           (approach_.aim != glass || !setting_.vary.ends_with("field"));
    if (symmetric) built.uninformed = number.symmetric_means(bonds_, approach_.aim == ferromagnet);
    built.has_rival = ferro_ && q_ > 2 && approach_.aim != ferromagnet &&
                      (!symmetric || approach_.aim != glass) && field_ >= 0;
    const bool one = setting_.regular() && bonds_ == Bonds::equal && spread_ == 0;
    if (approach_.aim == ferromagnet && !ferro_) {
      built.exact = exact_means({});
    } else if (symmetric && stays_symmetric(built.problem)) {
      built.exact = built.uninformed;
    } else if (one) {
      built.exact =
          approach_.depth ? number.at_depth(leaf(), *approach_.depth) : number.limit(leaf());
    }
    built.samplable =
        approach_.aim != ferromagnet && ferro_ && leaf() && strength_ < kernels::endless;
    if (!ferro_) {
      built.branch = [] { return ExactBranch(); };
    } else if (one) {
      built.branch = [number] { return number.branch(); };
    } else if (symmetric && q_ == 2) {
      built.branch = [linear = built.problem.rule_axis.value_or(Axis()).linear] {
        return linear ? ExactBranch{{{*linear, 0}}} : ExactBranch();
      };
    }
    return built;
  }

 private:
  void check(const PottsChannel& channel) const {
    if (approach_.aim == decoding) approach_.refuse_order(setting_.model.name);
    const bool coloring =
        channel.hard && sign_ < 0 && kind_ == PairKind::potts && (q_ > 2 || field_ == 0);
    if (channel.strength > scale_ * largest_beta * (1 + 1e-12) && !coloring) {
      throw InputError(
          fmt::format("the replica-symmetric recursion of this model takes a `beta` of at most {}",
                      largest_beta));
    }
    if (approach_.aim == ferromagnet && field_ != 0)
      throw InputError("`kind` ferromagnetic needs a symmetric solution, so leave out `field`");
    if (approach_.aim == spinodal && spread_ > 0)
      throw InputError("`kind` spinodal and coexistence take no `random-field`");
    if (ferro_ && q_ > 2 && field_ < 0 && approach_.aim != glass) {
      throw InputError(
          "in a negative `field` a Potts ferromagnet orders in one of the other colors, which this "
          "recursion keeps alike. Use bp on a large graph");
    }
  }

  [[nodiscard]] OneNumber one_number(const kernels::Inputs& offspring) const {
    return {kind_, q_, sign_, strength_, field_, offspring};
  }

  /// h at the leaves; empty for free ones.
  [[nodiscard]] std::optional<double> leaf() const {
    if (approach_.start == Boundary::plus && (ferro_ || bonds_ != Bonds::equal || approach_.depth))
      return fixed_leaf;
    if (approach_.start != Boundary::automatic || approach_.depth || approach_.aim == ferromagnet)
      return std::nullopt;
    if (approach_.aim == spinodal || bonds_ != Bonds::equal) return fixed_leaf;
    if (!ferro_ || (field_ < 0 && q_ > 2)) return std::nullopt;
    return field_ < 0 ? -fixed_leaf : fixed_leaf;
  }

  /// In zero field. With two states, order persists only past the linear instability.
  [[nodiscard]] bool stays_symmetric(const Problem& problem) const {
    if (approach_.aim == glass || !leaf()) return true;
    return !approach_.depth && (q_ == 2 ? !problem.unstable() : setting_.offspring.mean <= 1);
  }

  [[nodiscard]] Problem problem() const {
    const double children = setting_.offspring.mean;
    kernels::PairParameters given{.model = kernels::PairModel<float, float>::of(kind_, q_),
                                  .bonds = bonds_,
                                  .sign = static_cast<float>(sign_),
                                  .field = static_cast<float>(field_),
                                  .spread = static_cast<float>(spread_),
                                  .boundary = static_cast<float>(leaf().value_or(0)),
                                  .mirrored = field_ == 0 && spread_ > 0 && !leaf(),
                                  .follows_mean = approach_.aim == ferromagnet};
    if (sign_ < 0 && bonds_ == Bonds::equal && !given.mirrored && !approach_.depth) {
      const OneNumber regular = one_number(setting_.offspring);
      damp(given, regular, regular.steepest(), children);
    }
    Problem problem = pair_problem(given, strength_, setting_);
    problem.facts.biased = spread_ > 0 || (field_ != 0 && (approach_.aim != spinodal || q_ != 2));
    Axis axis{.limit = scale_ * largest_beta};
    if (field_ == 0 && spread_ == 0) {
      problem.facts.transmission =
          one_number({.mean = 1}).symmetric_means(bonds_, ferro_)[column_of(thermal::growth)].value;
      if (children > 1) axis.linear = std::log1p(q_ / (children - 1));
    }
    problem.rule_axis = axis;
    problem.express = [q = q_, scale = scale_](std::string_view name, double strength) {
      if (name == "eps") return (q - 1) / (q - 1 + std::exp(strength));
      return name == "beta" ? strength / scale : scale / strength;
    };
    return problem;
  }

  const Setting& setting_;
  const Approach& approach_;
  PairKind kind_;
  double scale_;
  int q_;
  Bonds bonds_;
  double sign_;
  bool ferro_;
  double strength_;
  double field_;
  double spread_;
};

}  // namespace

Equilibrium spin_equilibrium(const PottsChannel& channel, const Setting& setting,
                             const Approach& approach) {
  return Spins(channel, setting, approach).build();
}

/// Under repulsion, a feedback above 1 makes the plain iteration oscillate. Replacing the share
/// 1/(1 + feedback) of the members in a generation cancels it. The start is the solution of a
/// regular graph: from free leaves, a population can freeze in a second, glassy one.
void damp(kernels::PairParameters& given, const OneNumber& regular, double slope, double children) {
  // The more a field could do, the wider the fields spread, and the fewer members respond.
  const double feedback = std::min(children * slope, 2 * std::sqrt(children));
  given.renewal = feedback < 0.5 ? 1 : static_cast<float>(1 / (1 + feedback));
  given.boundary = static_cast<float>(regular.limiting_field(std::nullopt));
}

Problem pair_problem(const kernels::PairParameters& given, double strength,
                     const Setting& setting) {
  return {.rule = kernels::bind_rule(rules::pair{}, given),
          .control = strength,
          .inputs = {setting.offspring},
          .reference = reference::pair(given),
          .settling = 1,
          .facts = {.arithmetic = 0.3}};
}

}  // namespace cavity
