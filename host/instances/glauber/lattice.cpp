#include "host/instances/glauber/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace cavity {
namespace {

namespace glauber = kernels::glauber;
using Node = kernels::bp::Node;

/// The log weight that stands for a hard constraint. No replica ever takes a state that has one
/// more violation than another, and a random start can still shed its own.
constexpr double hard_strength = 1e4;

/// Greedily, in the order of the vertices, which gives a grid its two sublattices.
std::vector<int> color_classes(const Specification& model) {
  const Incidence incidence(model);
  std::vector<int> colors(model.variables(), -1);
  for (std::uint32_t vertex = 0; vertex < colors.size(); ++vertex)
    colors[vertex] = first_free_color(*model.instance->graph(), incidence, vertex, colors);
  return colors;
}

double strength_of(const Specification& model) {
  if (model.node == Node::ising) return 2 * model.same;
  if (model.node == Node::matrix || std::isinf(model.same)) return -hard_strength;
  return std::isinf(model.other) ? hard_strength : model.same;
}

/// 2³² times the chance to end in state 1, whose log odds are given.
std::int32_t chance_of_one(double odds, int state, bool metropolis) {
  double chance = 1 / (1 + std::exp(-odds));
  if (metropolis) {
    const double leaves =
        glauber::metropolis_share * std::exp(std::min(0.0, state == 0 ? odds : -odds));
    chance = state == 0 ? leaves : 1 - leaves;
  }
  return static_cast<std::int32_t>(
      static_cast<std::uint32_t>(std::min(std::round(chance * 0x1p32), 0x1p32 - 1)));
}

}  // namespace

Lattice::Lattice(const Specification& model, Dynamics dynamics, bool may_pack)
    : hard_core(model.node == Node::matrix) {
  const std::vector<Edge>& edges = model.instance->graph()->edges;
  const double strength = strength_of(model);
  std::vector<double> own_fields(model.variables());
  for (std::size_t v = 0; v < own_fields.size(); ++v) {
    own_fields[v] = model.vertex_log_weight(v, 0) - model.vertex_log_weight(v, 1);
    total_field += own_fields[v];
    symmetric = symmetric && !hard_core && own_fields[v] == 0;
  }

  bool packs = may_pack && model.q == 2;
  double loops = 0;
  double total = 0;
  magnitude_ = edges.empty() ? 1 : std::abs(model.coupling(0));
  for (std::size_t e = 0; e < edges.size(); ++e) {
    const double coupling = model.coupling(e);
    total += coupling;
    if (edges[e][0] == edges[e][1]) {
      loops += coupling;
      if (hard_core) own_fields[edges[e][0]] = hard_strength;
      continue;
    }
    packs = packs && std::abs(coupling) == magnitude_;
    positive_ += coupling > 0 ? 1 : 0;
    ferromagnet = ferromagnet && coupling * strength >= 0;
    repulsive = repulsive && coupling * strength <= 0;
  }

  if (model.beta > 0) {
    per_bond_ = -strength / model.beta;
    constant_ = per_bond_ * (loops - (model.node == Node::ising ? total / 2 : 0));
  } else {
    // With no temperature, the energy is −log weight.
    per_vertex_ = model.prior[1] - model.prior[0];
    constant_ = -model.prior[1] * static_cast<double>(model.variables());
    if (!hard_core) allowed_ = strength > 0 ? total - loops : 0;
    contradicts = !hard_core && strength < 0 && loops > 0;
  }

  network.model = {model.q, packs, dynamics == Dynamics::metropolis, static_cast<float>(strength)};
  connect(model);
  std::vector<double> fields(rows.size());
  for (std::size_t v = 0; v < rows.size(); ++v) fields[rows[v]] = own_fields[v];
  network.fields.assign(fields.begin(), fields.end());
  if (packs) tabulate(strength * magnitude_, fields);
}

void Lattice::connect(const Specification& model) {
  const std::vector<int> colors = color_classes(model);
  network.classes.assign(std::ranges::max(colors) + 2, 0);
  for (const int color : colors) ++network.classes[color + 1];
  std::partial_sum(network.classes.begin(), network.classes.end(), network.classes.begin());
  std::vector<std::uint32_t> next = network.classes;
  std::vector<std::uint32_t> vertices(colors.size());
  for (const int color : colors) {
    vertices[next[color]] = static_cast<std::uint32_t>(rows.size());
    rows.push_back(next[color]++);
  }

  const Incidence incidence(model);
  const std::vector<Edge>& edges = model.instance->graph()->edges;
  std::vector<std::pair<std::uint32_t, double>> around;
  network.first = {0};
  for (const std::uint32_t vertex : vertices) {
    around.clear();
    for (const std::uint32_t e : incidence[vertex]) {
      const std::uint32_t other = other_end(edges[e], vertex);
      if (other != vertex) around.emplace_back(rows[other], model.coupling(e));
    }
    std::ranges::sort(around);
    for (const auto& [row, coupling] : around) {
      const bool packed = network.model.packed;
      network.neighbors.push_back(packed && coupling < 0 ? row | glauber::negative_bit : row);
      if (!packed && model.couplings) network.couplings.push_back(static_cast<float>(coupling));
    }
    network.first.push_back(static_cast<std::uint32_t>(network.neighbors.size()));
  }
}

/// Vertices of one degree and field share a table.
void Lattice::tabulate(double strength, const std::vector<double>& fields) {
  std::map<std::pair<int, double>, std::uint32_t> known;
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const auto degree = static_cast<int>(network.first[row + 1] - network.first[row]);
    const auto [entry, is_new] = known.try_emplace({degree, fields[row]}, network.chances.size());
    network.tables.push_back(entry->second);
    for (int k = 0; k <= degree && is_new; ++k) {
      const double odds = strength * (hard_core ? k : 2 * k - degree) - fields[row];
      for (const int state : {0, 1})
        network.chances.push_back(chance_of_one(odds, state, network.model.metropolis));
    }
  }
}

double Lattice::aligned(double bonds) const {
  return network.model.packed ? magnitude_ * (positive_ - bonds) : bonds;
}

double Lattice::energy(double bonds, double in_first_state) const {
  return constant_ + per_bond_ * aligned(bonds) + per_vertex_ * in_first_state;
}

bool Lattice::violates(double bonds) const { return allowed_ && aligned(bonds) != *allowed_; }

}  // namespace cavity
