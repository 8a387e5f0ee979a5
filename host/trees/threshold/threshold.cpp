#include "cavity/threshold.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "cavity/errors.hpp"
#include "host/trees/sizes.hpp"
#include "host/trees/threshold/branch_finder.hpp"
#include "host/trees/threshold/root_finder.hpp"

namespace cavity {
namespace {

/// Messages are float32, and so are the channel's weights.
constexpr double finest_tolerance = 1e-7;

/// Answers each kind at one point. Kinds that lie on one branch share it.
class Finder {
 public:
  /// Throws InputError for a kind that does not apply.
  Finder(const Point& point, const ThresholdOptions& options) : kinds_(options.kinds) {
    if (kinds_.empty()) kinds_ = {default_kind(point.model)};
    for (const Kind kind : kinds_) {
      if (has_branch(kind)) {
        branches_.try_emplace(aim_of(kind), point, options, aim_of(kind))
            .first->second.check_applies(kind);
      }
      if (has_root(kind)) roots_.try_emplace(kind, point, options, kind);
    }
  }

  [[nodiscard]] const std::vector<Kind>& kinds() const { return kinds_; }

  [[nodiscard]] const Problem& problem(Kind kind) const {
    return has_root(kind) ? roots_.at(kind).problem() : branches_.at(aim_of(kind)).problem();
  }

  [[nodiscard]] Threshold unanswered(Kind kind) const {
    return has_root(kind) ? roots_.at(kind).unanswered()
                          : branches_.at(aim_of(kind)).unanswered(kind);
  }

  std::vector<Threshold> find(Session& session, Kind kind) {
    if (!has_root(kind)) return branches_.at(aim_of(kind)).find(session, kind);
    if (kind != Kind::coexistence) return roots_.at(kind).find(session);
    // Coexistence lies past the spinodal, where the ordered solution first exists.
    return {roots_.at(kind).find_beyond(
        session, branches_.at(aim_of(kind)).find(session, Kind::spinodal).back())};
  }

 private:
  static bool has_root(Kind kind) { return kind == Kind::coexistence || !has_branch(kind); }
  static bool has_branch(Kind kind) {
    return kind != Kind::satisfiability && kind != Kind::ferromagnetic && kind != Kind::spin_glass;
  }
  static std::optional<Approach::Aim> aim_of(Kind kind) {
    if (kind == Kind::spinodal || kind == Kind::coexistence) return Approach::Aim::spinodal;
    return kind == Kind::decoding ? std::optional(Approach::Aim::decoding) : std::nullopt;
  }

  std::vector<Kind> kinds_;
  std::map<std::optional<Approach::Aim>, BranchFinder> branches_;
  std::map<Kind, RootFinder> roots_;
};

}  // namespace

Kind default_kind(const Model& model) {
  return sites_of(model) == Sites::bits ? Kind::decoding : Kind::reconstruction;
}

std::string default_vary(const Model& model) { return std::string(describe(model).default_vary); }

std::vector<Threshold> find_thresholds(std::span<const Point> points,
                                       const ThresholdOptions& options) {
  if (options.tolerance &&
      (!std::isfinite(*options.tolerance) || *options.tolerance < finest_tolerance)) {
    throw InputError(fmt::format("`tol` must be a number of at least {:g}, not {}",
                                 finest_tolerance, *options.tolerance));
  }
  Runner runner(options.run);
  // By point, then kind.
  std::vector<std::vector<std::vector<Threshold>>> answers(points.size());
  for (std::size_t row = 0; row < points.size(); ++row) {
    const Finder finder(points[row], options);
    for (const Kind kind : finder.kinds()) {
      check_fits(runner.executor(), finder.problem(kind), options.run.population);
      answers[row].push_back({finder.unanswered(kind)});
    }
  }
  runner.solve_rows(points.size(), [&](std::size_t row, Session& session) {
    Finder finder(points[row], options);
    std::vector<Row> lines;
    for (std::size_t k = 0; k < finder.kinds().size(); ++k) {
      answers[row][k] = finder.find(session, finder.kinds()[k]);
      for (Threshold& found : answers[row][k]) {
        if (session.stopped()) found.status = Status::interrupted;
        lines.push_back(to_row(found));
      }
    }
    return lines;
  });

  std::vector<Threshold> results;
  for (const auto& kinds : answers) {
    for (const auto& rows : kinds) results.insert(results.end(), rows.begin(), rows.end());
  }
  return results;
}

Threshold find_threshold(const Model& model, const Ensemble& ensemble,
                         const ThresholdOptions& options) {
  const Point point{model, ensemble};
  return find_thresholds(std::span(&point, 1), options).front();
}

}  // namespace cavity
