// Sorts an instance's nodes into the groups and tiles that the kernels sweep.
#include "host/instances/propagation/batch.hpp"

#include <fmt/format.h>

#include <map>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

namespace bp = kernels::bp;
using bp::Group;
using bp::Node;
using bp::tile_nodes;

double for_kernel(double log) { return std::max(log, bp::log_zero); }

/// A node's group, and its number within it.
struct Seat {
  std::uint32_t group;
  std::uint32_t index;
};

/// Of a node's value in an array that has `rows` rows per tile.
std::size_t position(std::size_t first, std::size_t rows, std::size_t index, std::size_t row) {
  return first + (index / tile_nodes * rows + row) * tile_nodes + index % tile_nodes;
}

class Builder {
 public:
  explicit Builder(const Specification& model)
      : model_(model),
        on_graph_(model.node != Node::variable),
        has_own_(model.fields || !model.evidence.empty()) {}

  Layout build() {
    std::vector<std::uint32_t> degrees = model_.degrees();
    seat_variables(degrees);
    if (!on_graph_) seat_factors();
    reserve();
    describe_variables(degrees);
    std::ranges::fill(degrees, 0);
    layout_.places.resize(model_.sockets());
    for (std::size_t factor = 0; factor < model_.factors(); ++factor) {
      if (on_graph_) {
        connect_edge(factor, degrees);
      } else if (!model_.scope(factor).empty()) {
        connect_factor(factor, degrees);
      }
    }
    return std::move(layout_);
  }

 private:
  struct Port {
    std::size_t slot;
    std::uint32_t message;
  };

  /// The Ising kernel sends one number for two states.
  [[nodiscard]] int width(std::size_t variable) const {
    return model_.node == Node::ising ? 1 : model_.states(variable);
  }
  [[nodiscard]] double own(std::size_t variable, int x) const {
    const double log = model_.own_log_weight(variable, x);
    return for_kernel(model_.node == Node::ising ? 2 * log : log);
  }

  template <class Key>
  Seat take_seats(std::map<Key, std::uint32_t>& groups, const Key& key, const Group& blank,
                  std::uint32_t count) {
    const auto [entry, added] = groups.try_emplace(key, network_.groups.size());
    if (added) network_.groups.push_back(blank);
    return {entry->second, std::exchange(network_.groups[entry->second].count,
                                         network_.groups[entry->second].count + count)};
  }

  void seat_variables(const std::vector<std::uint32_t>& degrees) {
    std::map<std::pair<int, int>, std::uint32_t> groups;
    variables_.reserve(degrees.size());
    for (std::size_t v = 0; v < degrees.size(); ++v) {
      const bool hub = degrees[v] > bp::hub_degree;
      const int degree = hub ? 1 : static_cast<int>(degrees[v]);
      variables_.push_back(take_seats(groups, {hub ? -1 : degree, width(v)},
                                      {model_.node, hub, degree, width(v)}, hub ? degrees[v] : 1));
    }
  }

  void seat_factors() {
    std::map<std::vector<int>, std::uint32_t> groups;
    std::vector<int> key;
    factors_.resize(model_.factors());
    for (std::size_t factor = 0; factor < model_.factors(); ++factor) {
      const auto degree = static_cast<int>(model_.scope(factor).size());
      if (degree == 0) continue;
      Group blank{model_.kind(factor), false, degree, 2};
      key = {static_cast<int>(blank.node), degree};
      if (blank.node == Node::table) {
        blank.width = 0;
        for (const std::uint32_t variable : model_.scope(factor))
          blank.width += key.emplace_back(width(variable));
      }
      blank.shape = network_.links.size();
      const std::size_t known = groups.size();
      factors_[factor] = take_seats(groups, key, blank, 1);
      if (groups.size() > known)
        network_.links.insert(network_.links.end(), key.begin() + 2, key.end());
    }
  }

  /// The padding of a tile reads from the start of each array, so those are as long as any read.
  void reserve() {
    std::size_t slots = 0;
    std::size_t own = 0;
    std::size_t nodes = 0;
    std::size_t links = network_.links.size();
    for (const Group& group : network_.groups) {
      network_.message_size =
          std::max(network_.message_size, std::size_t{tile_nodes} * group.width);
    }
    network_.work_size = 2 * network_.message_size;
    for (Group& group : network_.groups) {
      const auto take = [&](std::size_t& end, std::size_t rows) {
        return std::exchange(end, end + rows * tile_nodes * group.tiles());
      };
      group.messages = take(network_.message_size, group.rows());
      group.slots = take(slots, group.degree);
      group.own =
          has_own_ && !group.spokes && !group.is_factor() ? take(own, group.width) : bp::absent;
      group.links = take(links, group.spokes || group.node == Node::table ? 1 : 0);
      group.first_node = take(nodes, 1);
    }
    if (network_.message_size > INT32_MAX / 2) {
      throw InputError(fmt::format("the messages have {:.3g} components; the limit is 2^30",
                                   static_cast<double>(network_.message_size)));
    }
    network_.states = on_graph_ ? width(0) : 0;
    network_.sources.resize(slots);
    network_.links.resize(links);
    network_.own.resize(own);
    if (model_.couplings || !on_graph_) network_.weights.resize(slots, 1);
    if (!model_.affinity.empty()) network_.shares.resize(nodes);
  }

  void describe_variables(const std::vector<std::uint32_t>& degrees) {
    for (std::size_t v = 0; v < degrees.size(); ++v) {
      const Seat seat = variables_[v];
      const Group& group = network_.groups[seat.group];
      const std::uint32_t nodes = group.spokes ? degrees[v] : 1;
      if (!network_.shares.empty()) {
        std::fill_n(&network_.shares[group.first_node + seat.index], nodes,
                    1.0 / nodes / static_cast<double>(degrees.size()));
      }
      if (group.spokes) add_hub(v, nodes);
      for (int x = 0; group.own != bp::absent && x < group.width; ++x) {
        network_.own[position(group.own, group.width, seat.index, x)] = own(v, x);
      }
    }
    // After the hubs' totals, which have 32-bit places.
    for (Group& group : network_.groups) {
      group.work = std::exchange(
          network_.work_size, network_.work_size + group.work_rows() * tile_nodes * group.tiles());
    }
  }

  void add_hub(std::size_t variable, std::uint32_t degree) {
    const Seat seat = variables_[variable];
    const Group& group = network_.groups[seat.group];
    const auto totals = static_cast<std::uint32_t>(network_.work_size);
    network_.work_size += std::size_t{2} * tile_nodes * group.width;
    network_.hubs.push_back({group.slots + seat.index, has_own_ ? network_.own.size() : bp::absent,
                             degree, totals, group.width});
    for (int x = 0; has_own_ && x < group.width; ++x) network_.own.push_back(own(variable, x));
    std::fill_n(&network_.links[group.links + seat.index], degree, totals);
  }

  [[nodiscard]] Port port(Seat seat, std::size_t slot, std::size_t row) const {
    const Group& group = network_.groups[seat.group];
    return {position(group.slots, group.degree, seat.index, slot),
            static_cast<std::uint32_t>(position(group.messages, group.rows(), seat.index, row))};
  }

  Port next_port(std::uint32_t variable, std::vector<std::uint32_t>& used) const {
    const Seat seat = variables_[variable];
    const std::uint32_t slot = used[variable]++;
    const Group& group = network_.groups[seat.group];
    return group.spokes ? port({seat.group, seat.index + slot}, 0, 0)
                        : port(seat, slot, std::size_t{slot} * group.width);
  }

  void connect_edge(std::size_t edge, std::vector<std::uint32_t>& used) {
    const std::array ends{next_port(model_.scope(edge)[0], used),
                          next_port(model_.scope(edge)[1], used)};
    for (std::size_t end = 0; end < 2; ++end) {
      layout_.places[2 * edge + end] = network_.sources[ends[end].slot] = ends[1 - end].message;
      if (model_.couplings) network_.weights[ends[end].slot] = model_.coupling(edge);
    }
  }

  void connect_factor(std::size_t factor, std::vector<std::uint32_t>& used) {
    const FactorGraph& graph = *model_.instance->factors();
    const Seat seat = factors_[factor];
    std::size_t socket = graph.first_socket(factor);
    std::size_t row = 0;
    for (const std::uint32_t variable : graph.scope(factor)) {
      const Port outer = next_port(variable, used);
      const Port inner = port(seat, socket - graph.first_socket(factor),
                              std::exchange(row, row + width(variable)));
      layout_.places[socket] = network_.sources[outer.slot] = inner.message;
      network_.sources[inner.slot] = outer.message;
      network_.weights[inner.slot] = graph.negated(socket++) ? -1 : 1;
    }
    if (graph.kind(factor) != FactorKind::table) return;
    if (network_.tables.size() > INT32_MAX / 2)
      throw InputError("the tables have more than 2^30 entries");
    network_.links[network_.groups[seat.group].links + seat.index] =
        static_cast<std::uint32_t>(network_.tables.size());
    // Relative to the largest, so that a common factor costs no digits.
    const double top = std::log(std::max(std::ranges::max(graph.table(factor)), 1e-300));
    for (const double weight : graph.table(factor))
      network_.tables.push_back(for_kernel(std::log(weight) - top));
  }

  const Specification& model_;
  bool on_graph_;
  bool has_own_;
  Layout layout_;
  bp::Network& network_ = layout_.network;
  std::vector<Seat> variables_;
  std::vector<Seat> factors_;
};

}  // namespace

Layout lay_out(const Specification& model) { return Builder(model).build(); }

std::size_t setting_rows(const Specification& model) {
  const std::size_t q = model.q;
  const std::size_t matrices = model.affinity.empty() ? model.log_matrix.size() : 2 * q;
  return bp::setting::count + (2 + matrices) * q;
}

template <class Real>
void write_settings(const Specification& model, const bp::View<Real>& view, int set) {
  if (model.node == Node::ising) {
    view.put(bp::setting::same, set, 2 * model.same);
    view.put(view.prior_row(0), set, model.prior[0] - model.prior[1]);
    return;
  }
  view.put(bp::setting::same, set, for_kernel(model.same));
  view.put(bp::setting::other, set, for_kernel(model.other));
  for (int x = 0; x < model.q; ++x) {
    view.put(view.prior_row(x), set, model.prior[x]);
    for (int y = 0; !model.log_matrix.empty() && y < model.q; ++y)
      view.put(view.matrix_row(x, y), set, for_kernel(model.log_matrix[x][y]));
    for (int y = 0; !model.affinity.empty() && y < model.q; ++y)
      view.put(view.affinity_row(x, y), set, model.affinity[x][y]);
  }
}

template void write_settings(const Specification&, const bp::View<float>&, int);
template void write_settings(const Specification&, const bp::View<double>&, int);

}  // namespace cavity
