// Low-density parity-check codes. The control is the channel's Bhattacharyya parameter.
#include "kernels/population/rules/code.hpp"

#include "host/models/constraints/constraint.hpp"
#include "host/numerics/bisect.hpp"
#include "host/numerics/offspring.hpp"
#include "host/reference/rules.hpp"

namespace cavity {
namespace {

double generating_function(const std::vector<double>& shares, double y) {
  double sum = 0;
  for (std::size_t n = shares.size(); n > 0; --n) sum = sum * y + shares[n - 1];
  return sum;
}

/// On the erasure channel a bit's message is erased with the chance x = ε λ(y), and a check's with
/// y = 1 − (1 − x)^(K − 1).
class Erasures {
 public:
  Erasures(int arity, const kernels::Inputs& offspring)
      : arity_(arity), offspring_(offspring), shares_(offspring_shares(offspring)) {
    // From 1 down to 1e-9, evenly in the logarithm.
    for (int i = 0; i <= 4096; ++i) grid_.push_back(std::pow(1e-9, i / 4096.0));
    // Just past a fold, its fixed points lie between two of those.
    for (const ExactPoint& fold : branch(std::nullopt).onsets) grid_.push_back(fold.order);
    std::ranges::sort(grid_, std::greater());
  }

  [[nodiscard]] ExactBranch branch(std::optional<double> linear) const {
    ExactBranch found =
        trace_exactly([&](double x) { return ExactPoint{noise_for(x), x}; }, 1, linear);
    const auto beyond = [](const ExactPoint& point) { return point.control > 1; };
    std::erase_if(found.onsets, beyond);
    std::erase_if(found.points, beyond);
    return found;
  }

  [[nodiscard]] Means solve(double noise, std::optional<int> depth) const {
    double x = noise;
    for (int i = 1; i < depth.value_or(0); ++i) x = noise * generating_function(shares_, check(x));
    if (!depth) {
      const auto reached = [&](double trial) { return noise_for(trial) <= noise; };
      const auto largest = std::ranges::find_if(grid_, reached);
      x = largest == grid_.end()
              ? 0
              : bisect(largest == grid_.begin() ? 1 : largest[-1], *largest, reached);
    }
    const double y = check(x);
    const double erased = noise * generating_function(degree_shares(offspring_), y);
    const double links = x * (1 - y) - (x + y - x * y) / arity_;
    return exact_means(
        {{thermal::order, x},
         {thermal::entropy, std::numbers::ln2 * (erased + offspring_.graph_degree * links)},
         {thermal::overlap, 1 - erased},
         {thermal::bit_error, erased / 2}});
  }

 private:
  [[nodiscard]] double check(double x) const { return -std::expm1((arity_ - 1) * std::log1p(-x)); }
  /// The ε at which x is a fixed point.
  [[nodiscard]] double noise_for(double x) const {
    return x / generating_function(shares_, check(x));
  }

  int arity_;
  kernels::Inputs offspring_;
  std::vector<double> shares_;
  std::vector<double> grid_;
};

/// The factor by which the channel passes on a rare error.
double bhattacharyya(Medium medium, double noise) {
  if (medium == Medium::bec) return noise;
  return medium == Medium::bsc ? 2 * std::sqrt(noise * (1 - noise))
                               : std::exp(-0.5 / (noise * noise));
}

Equilibrium build_code(const Setting& setting, const Approach& approach) {
  if (approach.aim != Approach::Aim::solution && approach.aim != Approach::Aim::decoding)
    throw InputError("ldpc has only `kind` decoding");
  if (approach.start == Boundary::plus) throw InputError("ldpc has no `start` plus");
  const int arity = static_cast<int>(setting.need("arity"));
  const auto medium = static_cast<Medium>(setting.need("medium"));
  const double noise = setting.vary == "noise" ? 0 : setting.need("noise");
  const double most = std::array{1.0, 0.5, 100.0}.at(static_cast<std::size_t>(medium));
  if (noise > most)
    throw InputError(
        fmt::format("`noise` must be at most {} on this channel, not {}", most, noise));

  const std::vector<double> degrees = degree_shares(setting.offspring);
  const bool unprotected = degrees[0] > 0 || degrees[1] > 0;
  if (approach.aim == Approach::Aim::decoding && (unprotected || setting.vary != "noise")) {
    throw InputError(
        "`kind` decoding varies `noise`, and needs every bit to be in two checks or more");
  }
  // Errors survive along chains of bits that are in just two checks.
  const double chains = unprotected ? 0 : offspring_shares(setting.offspring)[1] * (arity - 1);
  Axis axis;
  if (chains >= 1) axis.linear = 1 / chains;
  const bool gaussian = medium == Medium::awgn;
  const kernels::CodeParameters given{arity, gaussian};
  const double control = bhattacharyya(medium, noise);
  Equilibrium code{
      .problem = {.rule = kernels::bind_rule(rules::code{}, given),
                  .control = control,
                  .inputs = {other_variables(arity), setting.offspring},
                  .reference = reference::code(arity, gaussian),
                  .settling = 1,
                  .rule_axis = axis,
                  .express =
                      [=](std::string_view, double value) {
                        return medium == Medium::bec ? value : given.noise(value);
                      },
                  .facts = {.transmission =
                                unprotected ? 0 : chains * control / setting.offspring.mean,
                            .biased = unprotected}},
      .uninformed = exact_means({{thermal::overlap, 1}})};
  if (medium != Medium::bec) return code;
  const Erasures erasures(arity, setting.offspring);
  code.exact = erasures.solve(noise, approach.depth);
  code.branch = [erasures, axis] { return erasures.branch(axis.linear); };
  return code;
}

}  // namespace

Description describe_ldpc() {
  static constexpr auto media = std::to_array<std::string_view>({"bec", "bsc", "awgn"});
  return {.name = "ldpc",
          .parameters = {{"medium", parameter::choice, 0, 2, "A code's channel: bec, bsc or awgn",
                          parameter::any, "", media},
                         {"noise", parameter::real, 0, 100,
                          "Of a code's channel, the probability or sigma"},
                         parameter::arity},
          .default_vary = "noise",
          .equilibrium = build_code,
          .sites = Sites::bits};
}

Ldpc::operator Model() const {
  return named("ldpc", {{"arity", arity}, {"medium", static_cast<int>(medium)}, {"noise", noise}});
}

}  // namespace cavity
