// With b_i the marginal and ν_{i→a} = b_i/m_{a→i}, Dembo and Montanari's (3.9) becomes
//
//     Φ = Σ_i log Σ_x ψ_i Π_a m_{a→i} + Σ_a log Σ_x ψ_a Π_i ν_{i→a},
//
// which no message's scale changes, and whose error is of second order in the messages'.
#include "host/instances/propagation/batch.hpp"

#include <array>
#include <numeric>

#include "host/numerics/logs.hpp"

namespace cavity {
namespace {

/// Neumaier's compensated sum. A hub adds up to millions of equal terms.
void add_exactly(double term, double& sum, double& lost) {
  const double next = sum + term;
  lost += std::abs(sum) >= std::abs(term) ? (sum - next) + term : (term - next) + sum;
  sum = next;
}

class Beliefs {
 public:
  Beliefs(const Specification& model, const MessageReader& read, std::span<const double> mean_field)
      : model_(model), read_(read), mean_field_(mean_field) {
    if (model.q == 0) {
      const std::vector<int>& states = model.instance->factors()->states();
      first_.resize(states.size() + 1);
      std::inclusive_scan(states.begin(), states.end(), first_.begin() + 1, std::plus(),
                          std::size_t{0});
    }
    logs_.resize(first(model.variables()));
    zeros_.resize(logs_.size());
  }

  Solution evaluate(const InstanceOptions& options) {
    Solution solution{.status = Status::ok};
    double lost = 0;
    add_messages();
    for (std::size_t v = 0; v < model_.variables(); ++v) {
      const double log_z = normalize(v);
      if (log_z == log_of_zero) return {.status = Status::contradiction};
      add_exactly(log_z, solution.log_z, lost);
    }
    std::vector<double> cavities;
    for (std::size_t factor = 0; factor < model_.factors(); ++factor) {
      cavities.clear();
      std::size_t socket = model_.first_socket(factor);
      for (const std::uint32_t v : model_.scope(factor))
        append_cavity(v, std::array{socket++}, cavities);
      const FactorSum sum = model_.sum(factor, cavities);
      if (sum.log_z == log_of_zero) return {.status = Status::contradiction};
      add_exactly(sum.log_z, solution.log_z, lost);
      solution.factor_logs += sum.mean_log_weight;
    }
    solution.log_z += lost;
    for (std::size_t factor = 0; options.keep_factor_marginals && factor < model_.factors();
         ++factor) {
      solution.factor_marginals.push_back(joint(model_.scope(factor), {factor}));
    }
    if (!options.local.empty())
      solution.local = joint(options.local, factors_within(options.local));
    take_marginals(solution);
    return solution;
  }

 private:
  [[nodiscard]] std::size_t first(std::size_t variable) const {
    return model_.q > 0 ? variable * model_.q : first_[variable];
  }

  std::span<const double> message(std::size_t socket, std::size_t variable) {
    message_.resize(model_.states(variable));
    read_(socket, message_);
    return message_;
  }

  /// A count of zeros stops at 255, which is more than any table can have taken out again.
  void add_messages() {
    std::vector<float> lost(logs_.size());
    const auto add = [&](std::size_t at, double term) {
      if (term == log_of_zero) {
        zeros_[at] += zeros_[at] < 255 ? 1 : 0;
        return;
      }
      double more = lost[at];
      add_exactly(term, logs_[at], more);
      lost[at] = static_cast<float>(more);
    };
    for (std::size_t v = 0; v < model_.variables(); ++v) {
      for (int x = 0; x < model_.states(v); ++x) {
        add(first(v) + x,
            model_.vertex_log_weight(v, x) + (mean_field_.empty() ? 0 : mean_field_[x]));
      }
    }
    for (std::size_t factor = 0, socket = 0; factor < model_.factors(); ++factor) {
      for (const std::uint32_t v : model_.scope(factor)) {
        std::size_t at = first(v);
        for (const double term : message(socket++, v)) add(at++, term);
      }
    }
    for (std::size_t at = 0; at < logs_.size(); ++at) logs_[at] += lost[at];
  }

  double normalize(std::size_t variable) {
    message_.clear();
    for (std::size_t at = first(variable); at < first(variable + 1); ++at)
      message_.push_back(zeros_[at] > 0 ? log_of_zero : logs_[at]);
    const double log_z = log_sum(message_);
    for (std::size_t at = first(variable); at < first(variable + 1); ++at) logs_[at] -= log_z;
    return log_z;
  }

  /// The marginal without the messages into these sockets.
  void append_cavity(std::size_t variable, std::span<const std::size_t> sockets,
                     std::vector<double>& logs) {
    const std::size_t begin = logs.size();
    const std::size_t states = model_.states(variable);
    logs.insert(logs.end(), logs_.data() + first(variable),
                logs_.data() + first(variable) + states);
    counts_.assign(zeros_.data() + first(variable), zeros_.data() + first(variable) + states);
    for (const std::size_t socket : sockets) {
      const std::span<const double> terms = message(socket, variable);
      for (std::size_t x = 0; x < states; ++x) {
        counts_[x] -= terms[x] == log_of_zero ? 1 : 0;
        logs[begin + x] -= terms[x] == log_of_zero ? 0 : terms[x];
      }
    }
    for (std::size_t x = 0; x < states; ++x) {
      if (counts_[x] > 0) logs[begin + x] = log_of_zero;
    }
  }

  [[nodiscard]] std::vector<std::size_t> factors_within(
      std::span<const std::uint32_t> variables) const {
    std::vector<std::size_t> inside;
    for (std::size_t factor = 0; factor < model_.factors(); ++factor) {
      const auto is_member = [&](std::uint32_t v) { return std::ranges::count(variables, v) > 0; };
      if (std::ranges::all_of(model_.scope(factor), is_member)) inside.push_back(factor);
    }
    return inside;
  }

  /// Dembo and Montanari's (3.21): these factors, and for the rest of the graph its messages.
  /// The two ends of a self-loop are taken as two variables.
  std::vector<double> joint(std::span<const std::uint32_t> variables,
                            const std::vector<std::size_t>& factors) {
    const std::vector<int> shape = joint_shape(model_, variables);
    std::vector<std::vector<std::size_t>> sockets(variables.size());
    std::vector<std::vector<std::size_t>> places;
    for (const std::size_t factor : factors) {
      places.emplace_back();
      const std::span<const std::uint32_t> scope = model_.scope(factor);
      for (std::size_t j = 0; j < scope.size(); ++j) {
        const std::size_t place = scope.data() == variables.data()
                                      ? j
                                      : std::ranges::find(variables, scope[j]) - variables.begin();
        places.back().push_back(place);
        sockets[place].push_back(model_.first_socket(factor) + j);
      }
    }
    std::vector<double> cavities;
    for (std::size_t j = 0; j < variables.size(); ++j)
      append_cavity(variables[j], sockets[j], cavities);
    std::vector<double> table;
    std::vector<int> digits(shape.size());
    std::vector<int> states;
    do {
      double& log = table.emplace_back();
      for (std::size_t j = 0, at = 0; j < shape.size(); at += shape[j++])
        log += cavities[at + digits[j]];
      for (std::size_t k = 0; k < factors.size(); ++k) {
        states.clear();
        for (const std::size_t place : places[k]) states.push_back(digits[place]);
        log += model_.log_weight(factors[k], states);
      }
    } while (next_assignment(digits, shape));
    const double log_z = log_sum(table);
    for (double& entry : table) entry = entry == log_of_zero ? 0 : std::exp(entry - log_z);
    return table;
  }

  /// The mean field was only a stand-in for a block model's pairs, so their own term replaces it.
  void take_marginals(Solution& solution) {
    std::vector<double> sizes(mean_field_.size());
    for (std::size_t v = 0; v < model_.variables(); ++v) {
      for (int x = 0; x < model_.states(v); ++x) {
        double& entry = logs_[first(v) + x];
        entry = zeros_[first(v) + x] > 0 ? 0 : std::exp(entry);
        solution.vertex_logs += weighted(entry, model_.vertex_log_weight(v, x));
        if (!sizes.empty()) sizes[x] += entry;
      }
    }
    for (std::size_t a = 0; a < sizes.size(); ++a) {
      const double pairs =
          -sizes[a] *
          std::inner_product(sizes.begin(), sizes.end(), model_.affinity[a].begin(), 0.0) /
          (2 * static_cast<double>(model_.variables()));
      solution.log_z += pairs - sizes[a] * mean_field_[a];
      solution.factor_logs += pairs;
    }
    solution.marginals = std::move(logs_);
  }

  const Specification& model_;
  const MessageReader& read_;
  std::span<const double> mean_field_;
  std::vector<std::size_t> first_;
  // By variable and state: the sum of the finite logs, and how many are not.
  std::vector<double> logs_;
  std::vector<std::uint8_t> zeros_;
  std::vector<double> message_;
  std::vector<int> counts_;
};

}  // namespace

Solution evaluate_beliefs(const Specification& model, const MessageReader& read,
                          std::span<const double> mean_field, const InstanceOptions& options) {
  return Beliefs(model, read, mean_field).evaluate(options);
}

}  // namespace cavity
