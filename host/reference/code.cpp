// Density evolution on log likelihood ratios, with the all-zero word sent.
#include "host/reference/driver.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

namespace thermal = kernels::thermal;

/// A member is tanh of half that ratio.
class PlainCode {
 public:
  PlainCode(int arity, bool gaussian) : arity_(arity), gaussian_(gaussian) {}

  static std::size_t width(const kernels::Job& /*job*/) { return 1; }
  void set_control(double bhattacharyya) {
    const double clear = std::clamp(bhattacharyya, 1e-300, 1 - 1e-12);
    noise_ = gaussian_ ? std::sqrt(-0.5 / std::log(clear))
                       : std::max((1 - std::sqrt(1 - clear * clear)) / 2, 1e-15);
  }
  static void start(bool in_doubt, int /*state*/, std::span<double> member) {
    member[0] = in_doubt ? 0 : 1 - 1e-15;
  }
  static double order(std::span<const double> member) { return 1 - member[0] * member[0]; }

  void update(const Turn& turn, std::span<double> member) {
    const double received =
        gaussian_ ? (1 + noise_ * normal_(turn.pool.random)) / (noise_ * noise_)
                  : std::copysign(std::atanh(1 - 2 * noise_), turn.pool.uniform() - noise_);
    double field = received;
    for (int a = 0; a < turn.inputs; ++a) field += std::atanh(draw_check(turn.pool));
    member[0] = std::tanh(field);
    turn.sums[thermal::order] += order(member);
    if (!turn.measuring) return;

    const double check = draw_check(turn.measure_pool);
    const double bit = std::tanh(field + std::atanh(check));
    turn.sums[thermal::entropy] += turn.graph_degree * (entropy(member[0]) - entropy(bit) -
                                                        entropy(member[0] * check) / arity_);
    for (const auto& [m, weight] :
         {std::pair{bit, turn.vertices()}, {std::tanh(received), 1 - turn.vertices()}}) {
      turn.sums[thermal::entropy] += weight * entropy(m);
      turn.sums[thermal::overlap] += weight * m * m;
      turn.sums[thermal::bit_error] += weight * (1 - std::abs(m)) / 2;
    }
  }

 private:
  double draw_check(Pool& pool) const {
    // Short of 1, so that its atanh is finite.
    double product = 1 - 1e-16;
    for (int j = 1; j < arity_; ++j) product *= *pool.pick();
    return product;
  }

  static double entropy(double m) {
    const double p = (1 - std::abs(m)) / 2;
    return p > 0 ? -p * std::log(p) - (1 - p) * std::log1p(-p) : 0;
  }

  int arity_;
  bool gaussian_;
  double noise_ = 0;
  std::normal_distribution<double> normal_;
};

}  // namespace

ReferenceRun code(int arity, bool gaussian) { return runs(PlainCode(arity, gaussian)); }

}  // namespace cavity::reference
