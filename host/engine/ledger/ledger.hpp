// The one place where work is resumed and shared out. Solvers hand it pure units of work, and never
// learn whether a result was computed here, by another process, or in an earlier run.
#pragma once

#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "cavity/checkpoint.hpp"
#include "host/engine/ledger/build.hpp"
#include "host/engine/ledger/failure.hpp"
#include "host/engine/ledger/saved.hpp"

namespace cavity {

/// What is not `finished` was cut short. It is passed on, but not kept.
template <class Result>
using Deliver = std::function<void(std::size_t unit, Result result, bool finished)>;

/// The key of a large instance takes time, and one process without a checkpoint has no use for it.
inline bool needs_keys(const RunOptions& options) {
  return options.checkpoint || options.cluster.size > 1;
}

class Ledger {
 public:
  Ledger(const RunOptions& options, Backend backend)
      : cluster_(options.cluster),
        checkpoint_(options.checkpoint.get()),
        notice_(options.notice),
        reference_(backend == Backend::reference) {}

  /// `reference` has its own random numbers. The other backends give the same bits.
  [[nodiscard]] std::uint64_t name(Key key) const { return key.with(reference_).bits(); }

  /// Every process must call this with the same `units`, which are dealt out in turn.
  /// `compute(missing, deliver)` does those that are this one's and are not in the checkpoint, and
  /// may stop early. `receive(unit, result)` gets every process's results. Returns whether all
  /// were finished, which is the same everywhere.
  template <class Result, class KeyOf, class Compute, class Receive>
  [[nodiscard]] bool obtain(std::span<const std::size_t> units, const KeyOf& key_of,
                            const Compute& compute, const Receive& receive) const {
    Parcel own;
    auto& [note, signature, results] = own;
    std::size_t unfinished = 0;
    const auto pass_on = [&](std::size_t unit, Result result, bool finished) {
      unfinished -= finished ? 1 : 0;
      if (cluster_.size > 1) std::get<Results>(own)[unit] = encode(result);
      receive(unit, std::move(result));
    };
    try {
      for (const std::size_t unit : units.first(cluster_.size > 1 ? units.size() : 0))
        signature = Key(signature).with(name(key_of(unit))).bits();
      std::vector<std::size_t> missing;
      for (std::size_t i = cluster_.rank; i < units.size(); i += cluster_.size) {
        ++unfinished;
        const std::optional<std::string> kept =
            checkpoint_ != nullptr ? checkpoint_->find(name(key_of(units[i]))) : std::nullopt;
        if (kept) {
          pass_on(units[i], decode<Result>(*kept), true);
        } else {
          missing.push_back(units[i]);
        }
      }
      const Deliver<Result> deliver = [&](std::size_t unit, Result result, bool finished) {
        if (finished && checkpoint_ != nullptr)
          checkpoint_->add(name(key_of(unit)), encode(result));
        pass_on(unit, std::move(result), finished);
      };
      if (checkpoint_ != nullptr) checkpoint_->claim("cavity", library_digest(), notice_);
      if (!missing.empty()) compute(missing, deliver);
    } catch (const std::exception& error) {
      if (cluster_.size > 1) cluster_.exchange(encode(Parcel{failure_note(error), 0, {}}));
      throw;
    }
    if (cluster_.size == 1) return unfinished == 0;
    note = unfinished == 0 ? "" : stopped_note;
    return share(own, [&](std::size_t unit, std::string_view bytes) {
      receive(unit, decode<Result>(bytes));
    });
  }

 private:
  using Results = std::map<std::size_t, std::string>;
  /// A note, which is empty if all went well; a hash of all the units' keys; and results by unit.
  using Parcel = std::tuple<std::string, std::uint64_t, Results>;
  static constexpr const char* stopped_note = "stopped";

  /// Throws what another process threw, and InputError if it had other units.
  bool share(const Parcel& own,
             const std::function<void(std::size_t, std::string_view)>& receive) const;

  const Cluster& cluster_;
  Checkpoint* checkpoint_;
  const Notice& notice_;
  bool reference_;
};

}  // namespace cavity
