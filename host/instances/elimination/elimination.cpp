#include "host/instances/elimination/elimination.hpp"

#include "host/numerics/graph/structure.hpp"
#include "host/numerics/logs.hpp"

namespace cavity {
namespace {

using Vertex = std::uint32_t;

/// Each variable has a bucket, with the tables in which it is the first to go. Summing it out of
/// their product makes a message, a table over the rest, for a later bucket.
class Buckets {
 public:
  Buckets(const std::vector<int>& states, const std::vector<int>& observed,
          std::vector<LogTable>& tables)
      : states_(states),
        observed_(observed),
        free_(states),
        rank_(states.size()),
        buckets_(states.size() + 1),
        messages_(states.size()) {
    std::vector<std::span<const Vertex>> scopes;
    scopes.reserve(tables.size());
    for (const LogTable& table : tables) scopes.emplace_back(table.scope);
    for (std::size_t v = 0; v < states.size(); ++v) free_[v] = observed[v] < 0 ? states[v] : 1;
    order_ = elimination_order(free_, scopes);
    for (std::uint32_t rank = 0; rank < order_.size(); ++rank) rank_[order_[rank]] = rank;
    for (LogTable& table : tables) place(table);
  }

  Eliminated sum(const std::function<bool()>& cancelled) {
    int width = 0;
    for (std::size_t rank = 0; rank < order_.size() && !cancelled(); ++rank) {
      LogTable& message = messages_[rank];
      for (const LogTable* table : buckets_[rank]) {
        std::ranges::copy_if(table->scope, std::back_inserter(message.scope),
                             [&](Vertex v) { return free_[v] > 1 && v != order_[rank]; });
      }
      std::ranges::sort(message.scope);
      message.scope.erase(std::ranges::unique(message.scope).begin(), message.scope.end());
      width = std::max(width, static_cast<int>(message.scope.size()));
      multiply(rank);
      const std::size_t count = free_[order_[rank]];
      message.logs.resize(product_.size() / count);
      for (std::size_t i = 0; i < message.logs.size(); ++i)
        message.logs[i] = log_sum(std::span(product_).subspan(i * count, count));
      // Kept near 0, so that a long chain of them loses no digits.
      const double top = std::ranges::max(message.logs);
      if (top == log_of_zero) return {log_of_zero, width};
      for (double& log : message.logs) log -= top;
      log_z_ += top;
      place(message);
    }
    cluster_.clear();
    for (LogTable* table : buckets_.back())
      visit(*table, [&](std::size_t, std::size_t entry) { log_z_ += table->logs[entry]; });
    return {static_cast<double>(log_z_), width};
  }

  /// Backwards: a bucket's marginal is that of its message times the conditional of its variable.
  void find_marginals(const std::function<bool()>& cancelled) {
    cluster_.clear();
    product_ = {1};
    spread(order_.size());
    for (std::size_t rank = order_.size(); rank-- > 0 && !cancelled();) {
      multiply(rank);
      const std::size_t count = free_[order_[rank]];
      for (std::size_t i = 0; i < messages_[rank].marginal.size(); ++i) {
        const std::span<double> entries = std::span(product_).subspan(i * count, count);
        const double chance = messages_[rank].marginal[i];
        const double top = std::ranges::max(entries);
        double sum = 0;
        for (double& entry : entries) sum += entry = chance > 0 ? std::exp(entry - top) : 0;
        for (double& entry : entries) entry *= chance > 0 ? chance / sum : 0;
      }
      messages_[rank] = {};
      spread(rank);
    }
  }

 private:
  /// The last bucket takes the constants.
  void place(LogTable& table) {
    std::size_t first = order_.size();
    for (const Vertex v : table.scope)
      first = free_[v] > 1 ? std::min<std::size_t>(first, rank_[v]) : first;
    buckets_[first].push_back(&table);
  }

  /// Calls `take(entry of the cluster, entry of the table)` for every state of the cluster.
  template <class Take>
  void visit(const LogTable& table, const Take& take) {
    std::size_t base = 0;
    strides_.assign(cluster_.size(), 0);
    for (std::size_t j = table.scope.size(), stride = 1; j-- > 0;
         stride *= states_[table.scope[j]]) {
      const Vertex v = table.scope[j];
      if (free_[v] > 1) strides_[std::ranges::find(cluster_, v) - cluster_.begin()] += stride;
      base += std::max(observed_[v], 0) * stride;
    }
    // The offsets of the fastest variables are listed once, and the slower ones are counted
    // through.
    std::size_t slow = cluster_.size();
    offsets_ = {0};
    while (slow > 0 && offsets_.size() < 256) {
      const std::size_t size = offsets_.size();
      --slow;
      for (std::size_t i = size; i < size * free_[cluster_[slow]]; ++i)
        offsets_.push_back(offsets_[i - size] + strides_[slow]);
    }
    std::vector<int> sizes(slow);
    for (std::size_t j = 0; j < slow; ++j) sizes[j] = free_[cluster_[j]];
    std::vector<int> digits(slow);
    std::size_t at = 0;
    do {
      std::size_t first = base;
      for (std::size_t j = 0; j < slow; ++j) first += digits[j] * strides_[j];
      for (const std::size_t offset : offsets_) take(at++, first + offset);
    } while (next_assignment(digits, sizes));
  }

  void multiply(std::size_t rank) {
    cluster_ = messages_[rank].scope;
    cluster_.push_back(order_[rank]);
    std::size_t size = 1;
    for (const Vertex v : cluster_) size *= free_[v];
    product_.assign(size, 0);
    // A hub adds many equal terms, whose rounding would add up too.
    if (buckets_[rank].size() > 1000) {
      std::vector<long double> sums(size);
      for (const LogTable* table : buckets_[rank])
        visit(*table, [&](std::size_t at, std::size_t entry) { sums[at] += table->logs[entry]; });
      product_.assign(sums.begin(), sums.end());
      return;
    }
    for (const LogTable* table : buckets_[rank])
      visit(*table, [&](std::size_t at, std::size_t entry) { product_[at] += table->logs[entry]; });
  }

  void spread(std::size_t rank) {
    for (LogTable* table : buckets_[rank]) {
      table->marginal.assign(table->logs.size(), 0);
      visit(*table,
            [&](std::size_t at, std::size_t entry) { table->marginal[entry] += product_[at]; });
    }
  }

  const std::vector<int>& states_;
  const std::vector<int>& observed_;
  std::vector<int> free_;  ///< the states that are left to each variable
  std::vector<Vertex> order_;
  std::vector<std::uint32_t> rank_;
  std::vector<std::vector<LogTable*>> buckets_;
  std::vector<LogTable> messages_;
  long double log_z_ = 0;
  // Of the bucket at hand. Its own variable comes last.
  std::vector<Vertex> cluster_;
  std::vector<double> product_;
  std::vector<std::size_t> strides_;
  std::vector<std::size_t> offsets_;
};

}  // namespace

std::optional<Eliminated> eliminate(const std::vector<int>& states,
                                    const std::vector<int>& observed, std::vector<LogTable>& tables,
                                    const std::function<bool()>& cancelled) {
  Buckets buckets(states, observed, tables);
  const Eliminated result = buckets.sum(cancelled);
  if (result.log_z != log_of_zero && !cancelled()) buckets.find_marginals(cancelled);
  return cancelled() ? std::nullopt : std::optional(result);
}

}  // namespace cavity
