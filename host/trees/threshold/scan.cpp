#include "host/trees/threshold/scan.hpp"

#include <algorithm>
#include <cmath>

#include "host/models/parameters.hpp"
#include "kernels/population/parts/alphabets.hpp"

namespace cavity {
namespace {

using enum Answer;

/// Floats that may always be moved in looking for a second transition: part of a second.
constexpr double spare_work = 1e9;
/// Rungs of a real parameter are not put closer than this share of their values.
constexpr double closest = 1e-3;

class Scan {
 public:
  Scan(const Ladder& ladder, const Look& look) : ladder_(ladder), look_(look) {}

  void climb(const Session* session) {
    const auto work = [&] { return session == nullptr ? 0 : session->work(); };
    const double began = work();
    double budget = INFINITY;
    if (ladder_.before) rungs_.emplace_back(Rung{{*ladder_.before}}).decide(no);
    for (const double value : ladder_.values) {
      if (work() > budget) break;
      insert(rungs_.size(), value);
      while (attend()) {
      }
      if (std::isinf(budget) && !brackets().empty())
        budget = ladder_.once ? -1 : 2 * work() - began + spare_work;
    }
    ended_ = true;
    while (attend()) {
    }
  }

  /// Neighbors among the decided rungs that are on different sides.
  [[nodiscard]] std::vector<std::pair<const Rung*, const Rung*>> brackets() const {
    std::vector<std::pair<const Rung*, const Rung*>> found;
    const Rung* last = nullptr;
    for (const Rung& rung : rungs_) {
      if (rung.past == not_yet) continue;
      if (last != nullptr && last->past != rung.past) found.emplace_back(last, &rung);
      last = &rung;
    }
    return found;
  }

  [[nodiscard]] std::pair<double, double> range() const {
    return std::minmax(ladder_.whole ? ladder_.values.front() : rungs_.front().abscissa,
                       rungs_.back().abscissa);
  }
  [[nodiscard]] bool cut_short() const {
    return !ladder_.once && rungs_.back().abscissa != ladder_.values.back();
  }

  /// If no change was seen: whether there is none, in the range or plainly beyond it.
  [[nodiscard]] bool shows_absence() const {
    const Answer side = ladder_.whole ? rungs_.front().past : no;
    const auto on_side = [&](const Rung& rung) { return rung.past == side && side != not_yet; };
    if (ladder_.exists || !std::ranges::all_of(rungs_, on_side)) return false;
    if (rungs_.size() < 3 || side == yes || ladder_.values.back() == 0) return true;
    // The last steps, continued as a geometric series, must stop short of 0.
    const auto last = rungs_.rbegin();
    const Estimate step = difference(last[0].excess, last[1].excess);
    const double ratio = step.value / (last[1].excess.value - last[2].excess.value);
    return exceeds(step, 1e-12, well_known) != yes || last->flat() || ratio < 0 ||
           (ratio < 1 && last->excess.value + step.value * ratio / (1 - ratio) < 1e-3 * step.value);
  }

 private:
  void insert(std::size_t index, double value) {
    Rung rung{{value}};
    look_(rung);
    rungs_.insert(rungs_.begin() + static_cast<std::ptrdiff_t>(index), std::move(rung));
  }

  bool split_below(std::size_t index) {
    const double low = rungs_[index - 1].abscissa;
    const double high = rungs_[index].abscissa;
    const double gap = ladder_.whole ? 1 : closest * std::abs(low + high);
    if (std::abs(high - low) <= gap || low == 0 || high == 0) return false;
    insert(index, ladder_.whole ? std::floor((low + high) / 2) : (low + high) / 2);
    return true;
  }

  /// Whether the parabola through a rung and its neighbors could reach 0 between them.
  [[nodiscard]] bool peaks_near_zero(std::size_t i) const {
    const double sign = rungs_[i].past == yes ? -1 : 1;
    double drop = 0;
    for (const Rung* neighbor : {&rungs_[i - 1], &rungs_[i + 1]}) {
      const double fall = sign * (rungs_[i].excess.value - neighbor->excess.value);
      if (neighbor->past != rungs_[i].past || neighbor->flat() || fall < 0) return false;
      drop = std::max(drop, fall);
    }
    return !rungs_[i].flat() && drop > std::abs(rungs_[i].excess.value);
  }

  /// Does the first thing that the rungs so far call for. False if there is none.
  bool attend() {
    const auto within_bracket = [&](const Rung& rung) {
      return std::ranges::any_of(
          brackets(), [&](const auto& pair) { return pair.first < &rung && &rung < pair.second; });
    };
    for (std::size_t i = 0; i < rungs_.size(); ++i) {
      Rung& rung = rungs_[i];
      // Close to a real root the sign is left open: the root's own search will see to it.
      const bool waits = !ended_ && rungs_.back().past == not_yet;
      if (rung.past == not_yet && rung.level < Reading::last_level &&
          (ladder_.whole || (!waits && !within_bracket(rung)))) {
        look_(rung);
        return true;
      }
      if (i == 0) continue;
      if (ladder_.whole && rung.past != rungs_[i - 1].past && split_below(i)) return true;
      if (i + 1 == rungs_.size() || ladder_.once || !peaks_near_zero(i)) continue;
      const bool above = split_below(i + 1);
      if (split_below(i) || above) return true;
    }
    return false;
  }

  const Ladder& ladder_;
  const Look& look_;
  std::vector<Rung> rungs_;
  bool ended_ = false;
};

}  // namespace

Ladder whole_ladder(const Parameter& parameter, bool once) {
  const double most = parameter.name == "q" ? kernels::max_alphabet : max_degree;
  Ladder ladder{geometric(parameter.low, std::min(parameter.high, most), once ? 1 : 6), true, once};
  for (double& value : ladder.values) value = std::round(value);
  ladder.values.erase(std::ranges::unique(ladder.values).begin(), ladder.values.end());
  if (parameter.of_ensemble) ladder.before = parameter.low - 1;
  return ladder;
}

Ladder ladder_beyond(double fold, double end) {
  const double room = std::abs(end - fold);
  Ladder ladder{geometric(std::min(room, std::abs(fold) / 8), room, 1), false, true, fold};
  for (double& value : ladder.values) value = fold + std::copysign(value, end - fold);
  ladder.values.back() = end;
  return ladder;
}

std::vector<Crossing> scan_ladder(const Session* session, const Ladder& ladder, const Look& look,
                                  const Refine& refine) {
  Scan scan(ladder, look);
  scan.climb(session);
  std::vector<Crossing> found;
  for (const auto& [first, second] : scan.brackets()) {
    Crossing& crossing =
        found.emplace_back(first->past == no ? refine(*first, *second) : refine(*second, *first));
    if (scan.cut_short()) crossing.searched = scan.range();
    if (!ladder.whole) continue;
    crossing.value = Estimate{second->abscissa, second->abscissa - first->abscissa - 1};
    if (crossing.value->error > 0) crossing.status = Status::not_converged;
  }
  if (found.empty()) {
    found.push_back(scan.shows_absence() ? Crossing::none() : Crossing{});
    found.back().searched = scan.range();
  }
  return found;
}

}  // namespace cavity
