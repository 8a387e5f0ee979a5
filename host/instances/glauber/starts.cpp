#include "host/instances/glauber/starts.hpp"

#include <numeric>

#include "cavity/errors.hpp"
#include "host/instances/solution.hpp"
#include "host/numerics/random.hpp"

namespace cavity {
namespace {

namespace glauber = kernels::glauber;

/// By row; −1 stands for a random state. Under repulsion, order is that of the color classes.
std::vector<int> pattern_of(const Specification& model, const Lattice& lattice,
                            const SampleOptions& options) {
  std::vector<int> pattern(model.variables());
  if (options.start == SampleStart::planted) {
    const std::vector<int>& truth = truth_of(model, options.on);
    if (truth.empty() || std::ranges::max(truth) >= model.q) {
      throw InputError(
          "`start` planted needs a state of the model for the vertices: give `planted` or `truth`");
    }
    for (std::size_t v = 0; v < truth.size(); ++v) pattern[lattice.rows[v]] = truth[v];
  } else if (lattice.repulsive) {
    const std::vector<std::uint32_t>& classes = lattice.network.classes;
    for (int color = 0; color + 1 < std::ssize(classes); ++color) {
      std::fill(pattern.begin() + classes[color], pattern.begin() + classes[color + 1],
                lattice.hard_core ? static_cast<int>(color == 0) : color % model.q);
    }
  }
  return pattern;
}

/// For each replica, the state that stands for each of the pattern's; nothing if it starts at
/// random. A sweep's order favors one sublattice, so the ordered replicas must try each.
std::vector<std::vector<int>> draw_labels(const Lattice& lattice, const SampleOptions& options,
                                          std::uint32_t replicas, Random& random) {
  const bool automatic = options.start == SampleStart::automatic;
  std::vector<std::vector<int>> labels(replicas);
  for (std::uint32_t replica = 0; replica < replicas; ++replica) {
    if (automatic ? !starts_ordered(replica) : options.start == SampleStart::random) continue;
    std::vector<int>& own = labels[replica];
    own.resize(lattice.network.model.q);
    std::iota(own.begin(), own.end(), 0);
    if (options.global_flip || (automatic && (lattice.symmetric || !lattice.ferromagnet))) {
      random.shuffle(std::span(own));
    } else if (automatic && lattice.total_field < 0) {
      std::swap(own[0], own[1 + random.below(own.size() - 1)]);
    }
  }
  return labels;
}

}  // namespace

void start_replicas(const Specification& model, const Lattice& lattice,
                    const SampleOptions& options, glauber::Job& job) {
  Random random(Key(job.key).with("start"));
  const std::vector<int> pattern = pattern_of(model, lattice, options);
  const std::vector<std::vector<int>> labels =
      draw_labels(lattice, options, job.replicas(), random);
  const glauber::Network& network = lattice.network;
  job.states.assign(pattern.size() * job.columns, 0);
  std::uint64_t coins = 0;
  for (std::uint32_t row = 0; row < pattern.size(); ++row) {
    for (std::uint32_t replica = 0; replica < labels.size(); ++replica) {
      coins = replica % 64 == 0 ? random.bits() : coins >> 1;
      if (pattern[row] >= 0 && !labels[replica].empty()) {
        job.set_state(row, replica, labels[replica][pattern[row]]);
      } else {
        job.set_state(row, replica,
                      static_cast<int>(model.q == 2 ? coins & 1 : random.below(model.q)));
      }
    }
    // An occupied vertex gives way to an earlier one, so that the start is an independent set.
    for (std::uint32_t at = network.first[row]; lattice.hard_core && at < network.first[row + 1];
         ++at) {
      for (std::size_t column = 0; column < job.columns; ++column) {
        job.states[std::size_t{row} * job.columns + column] &=
            ~job.states[std::size_t{network.neighbors[at]} * job.columns + column];
      }
    }
  }
}

}  // namespace cavity
