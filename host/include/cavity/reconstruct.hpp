// Tree reconstruction: how much the leaves at depth ℓ know about the root, as ℓ grows.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/result.hpp"
#include "cavity/run.hpp"

namespace cavity {

/// The law of the root's number of children.
enum class Root : std::uint8_t { offspring, vertex };

struct ReconstructOptions {
  /// Left out, the limit of infinite depth.
  std::optional<int> depth{};
  Root root = Root::offspring;
  bool history = false;
  /// Exactly, and not by sampling. Needs a small `depth`.
  bool enumerate = false;
  bool keep_posteriors = false;
  RunOptions run{};
};

/// Of the root's posterior η, against its prior p.
struct Observables {
  std::optional<Estimate> psi;          ///< E Σ (η − p)²
  std::optional<Estimate> information;  ///< E D(η‖p), in bits
  std::optional<Estimate> tv;           ///< E Σ |η − p| / 2
  std::optional<Estimate> complexity;   ///< Σ, in nats per vertex
  std::optional<Estimate> frozen;       ///< P(one state is left)
  std::optional<Estimate> accuracy;     ///< the chance that its likeliest state is right
  std::optional<Estimate> overlap;  ///< E (η − p)(true state), which is Ψ unless there is a tilt
  std::optional<Estimate> density;  ///< of occupied vertices, for the hard-core model
};

enum class Method : std::uint8_t {
  iterated,  ///< the recursion was run as it is
  steered,   ///< it relaxed too slowly, and the fixed point was found on the steered branch
  enumerated,
  exact,  ///< the fixed point is one number
};

/// A population in C order. The shape is (member, state) for a model whose states are all alike,
/// with the true state 0, and (true state, member, state) for any other. Where members carry their
/// priors, the first index is the prior, then the posteriors given the states 0 and 1.
struct Posteriors {
  std::vector<std::size_t> shape;
  std::vector<float> values;
};

/// Throws Error if the file cannot be written.
void write_npy(const std::filesystem::path& file, const Posteriors& posteriors);

struct Reconstruction : Observables {
  Point point;
  Status status = Status::interrupted;
  Method method = Method::iterated;
  std::int64_t generations = 0;
  std::int64_t population = 0;
  int replicas = 0;
  double updates_per_second = 0;
  /// history[ℓ − 1] is at depth ℓ.
  std::vector<Observables> history;
  Posteriors posteriors{};
};

Reconstruction reconstruct(const Model& model, const Ensemble& ensemble,
                           const ReconstructOptions& options = {});

/// Runs the points as one batch. Each result is what that point gives alone.
std::vector<Reconstruction> reconstruct(std::span<const Point> points,
                                        const ReconstructOptions& options = {});

Row to_row(const Reconstruction& result);
std::vector<Row> history_rows(const Reconstruction& result);

}  // namespace cavity
