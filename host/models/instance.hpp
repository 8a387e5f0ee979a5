// What a model is on one finite instance.
#pragma once

#include "host/numerics/key.hpp"
#include "host/reference/specification.hpp"

namespace cavity {

/// One instance with its random couplings and fields, which all the models on it share.
class Disorder {
 public:
  Disorder(std::shared_ptr<const Instance> on, const InstanceOptions& given, Key key)
      : instance(std::move(on)), options(given), key_(key) {}

  /// `choice` is one of `Couplings`; without it, the graph's weights.
  SharedValues couplings(std::optional<double> choice);
  /// Those of the options, plus Gaussian ones of this standard deviation.
  SharedValues fields(double spread);

  std::shared_ptr<const Instance> instance;
  const InstanceOptions& options;

 private:
  Key key_;
  std::map<std::optional<double>, SharedValues> couplings_;
  std::map<double, SharedValues> fields_;
};

/// Groups that are planted in a graph.
struct Blocks {
  std::vector<double> sizes;
  Matrix affinity;  ///< n times the chance of an edge
};

struct OnInstance {
  /// Fills in the weights of the states of the variables and of the factors.
  void (*weights)(const Point& point, Disorder& disorder, Specification& model) = nullptr;
  /// It lives on a factor graph, whose generated factors are constraints of this kind.
  bool on_factors = false;
  std::optional<FactorKind> constraint{};
  /// What `planted` hides in a graph, and whether it is there without being asked for.
  Blocks (*groups)(const Point& point) = nullptr;
  bool always_planted = false;
  bool magnetized = false;    ///< state 0 is singled out, so there is a `magnetization`
  bool takes_fields = false;  ///< from `InstanceOptions::fields`
  bool sampled = false;       ///< the Glauber kernels can run it
};

/// Points with the same key have the same instances, whatever their temperatures and fields.
Key instance_key(const Point& point, std::uint64_t graph_seed);

/// Throws InputError if it is missing.
double need(const Point& point, std::string_view name);
inline bool is_set(const Point& point, std::string_view flag) {
  return point.get(flag).value_or(0) != 0;
}
/// From `beta`, `temperature` or `eps`. Infinite at zero temperature.
std::optional<double> read_beta(const Point& point);
Matrix logs_of(Matrix matrix);

}  // namespace cavity
