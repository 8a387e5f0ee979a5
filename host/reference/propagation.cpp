// Belief propagation written plainly: doubles, one thread, one start at a time. It shares only
// the damping controller with the kernels.
#include "host/reference/instances.hpp"

#include <numeric>

#include "host/numerics/logs.hpp"
#include "kernels/bp/control.hpp"

namespace cavity::reference {
namespace {

namespace bp = kernels::bp;

class PlainPropagation {
 public:
  PlainPropagation(const Specification& model, const bp::Run& run, const StartingMessage& start)
      : model_(model), run_(run), field_(model_.affinity.size()) {
    for (std::size_t v = 0; v < model_.variables(); ++v)
      first_state_.push_back(first_state_.back() + model_.states(v));
    for (std::size_t factor = 0; factor < model_.factors(); ++factor) {
      for (const std::uint32_t v : model_.scope(factor)) {
        first_.push_back(messages_.size());
        messages_.resize(messages_.size() + model_.states(v));
        start(v, std::span(messages_).last(model_.states(v)));
      }
    }
    first_.push_back(messages_.size());
    last_changes_.resize(messages_.size());
  }

  [[nodiscard]] const bp::Run& run() const { return run_; }

  void sweep() {
    bp::Tally tally;
    add_up();
    for (std::size_t factor = 0; factor < model_.factors(); ++factor) update(factor, tally);
    if (!field_.empty()) move_field();
    bp::judge(run_, tally);
  }

  Messages result() && {
    return {run_, std::move(first_), std::move(messages_), std::move(field_)};
  }

 private:
  struct Total {
    double sum = 0;
    int zeros = 0;

    void add(double term, int sign) {
      zeros += term == log_of_zero ? sign : 0;
      sum += term == log_of_zero ? 0 : sign * term;
    }
    [[nodiscard]] double log() const { return zeros > 0 ? log_of_zero : sum; }
  };

  void add_up() {
    totals_.assign(first_state_.back(), {});
    for (std::size_t v = 0; v < model_.variables(); ++v) {
      for (int x = 0; x < model_.states(v); ++x) {
        totals_[first_state_[v] + x].add(
            model_.vertex_log_weight(v, x) + (field_.empty() ? 0 : field_[x]), 1);
      }
    }
    for (std::size_t factor = 0, at = 0; factor < model_.factors(); ++factor) {
      for (const std::uint32_t v : model_.scope(factor)) {
        for (std::size_t state = first_state_[v]; state < first_state_[v + 1]; ++state)
          totals_[state].add(messages_[at++], 1);
      }
    }
  }

  /// Each component is the factor's sum with one variable held in one state.
  void send(std::size_t factor, std::size_t first, std::size_t states) {
    if (model_.node == bp::Node::ising ||
        (model_.node == bp::Node::potts && !model_.is_hard(factor))) {
      const std::span<const double> other = std::span(cavities_).subspan(states - first, states);
      const double same = model_.log_weight(factor, std::array{0, 0});
      const double differ = model_.log_weight(factor, std::array{0, 1});
      double before = log_of_zero;
      for (std::size_t x = 0; x < states; ++x)
        fresh_[x] = std::exchange(before, log_add(before, other[x]));
      double after = log_of_zero;
      for (std::size_t x = states; x-- > 0;) {
        fresh_[x] = log_add(same + other[x], differ + log_add(fresh_[x], after));
        after = log_add(after, other[x]);
      }
      return;
    }
    std::vector<double> held = cavities_;
    std::fill_n(&held[first], states, log_of_zero);
    for (std::size_t x = 0; x < states; ++x) {
      held[first + x] = 0;
      fresh_[x] = model_.sum(factor, held).log_z;
      held[first + x] = log_of_zero;
    }
  }

  void update(std::size_t factor, bp::Tally& tally) {
    const std::size_t begin = first_[model_.first_socket(factor)];
    cavities_.clear();
    for (const std::uint32_t v : model_.scope(factor)) {
      for (std::size_t state = first_state_[v]; state < first_state_[v + 1]; ++state) {
        Total total = totals_[state];
        total.add(messages_[begin + cavities_.size()], -1);
        cavities_.push_back(total.log());
      }
    }
    std::size_t at = begin;
    for (const std::uint32_t v : model_.scope(factor)) {
      fresh_.resize(model_.states(v));
      send(factor, at - begin, fresh_.size());
      const double top = std::ranges::max(fresh_);
      if (top == log_of_zero) {
        tally.change = bp::contradicted;
        return;
      }
      for (double fresh : fresh_) {
        if (fresh != log_of_zero) fresh = std::max(fresh - top, bp::log_floor);
        double& old = messages_[at];
        tally_change(fresh, old, last_changes_[at], 1 / std::max(run_.residual, 1e-20), tally);
        const double change = last_changes_[at++] = fresh == log_of_zero ? 0 : fresh - old;
        old = fresh - (1 - run_.step) * change;
      }
    }
  }

  void move_field() {
    std::vector<double> sizes(field_.size());
    for (std::size_t v = 0; v < model_.variables(); ++v) {
      for (int x = 0; x < model_.q; ++x) fresh_[x] = totals_[first_state_[v] + x].log();
      const double log_z = log_sum(fresh_);
      for (int x = 0; x < model_.q && log_z != log_of_zero; ++x)
        sizes[x] += std::exp(fresh_[x] - log_z) / static_cast<double>(model_.variables());
    }
    for (int x = 0; x < model_.q; ++x) {
      field_[x] += run_.step * (-std::inner_product(sizes.begin(), sizes.end(),
                                                    model_.affinity[x].begin(), 0.0) -
                                field_[x]);
    }
  }

  const Specification& model_;
  bp::Run run_;
  std::vector<double> field_;
  std::vector<std::size_t> first_state_{0};
  std::vector<std::size_t> first_;  ///< by socket
  std::vector<double> messages_;
  std::vector<double> last_changes_;
  std::vector<Total> totals_;
  std::vector<double> cavities_;
  std::vector<double> fresh_ = std::vector<double>(model_.q);
};

}  // namespace

Messages propagate(const Specification& model, const bp::Run& run, const StartingMessage& start,
                   const kernels::StopRequest& stop) {
  PlainPropagation plain(model, run, start);
  while (plain.run().outcome == bp::Outcome::running && !stop()) plain.sweep();
  return std::move(plain).result();
}

}  // namespace cavity::reference
