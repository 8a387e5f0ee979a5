#include "host/models/spins/one_number.hpp"

#include <boost/math/quadrature/tanh_sinh.hpp>

#include "host/numerics/bisect.hpp"

namespace cavity {

OneNumber::OneNumber(kernels::PairKind kind, int q, double sign, double strength, double field,
                     const kernels::Inputs& offspring)
    : model_(Model::of(kind, q)),
      sign_(sign),
      coupling_(sign * strength),
      field_(field),
      children_(offspring.mean),
      degree_(offspring.graph_degree) {}

OneNumber::Model::Passed OneNumber::pass(double h) const {
  return model_.pass(model_.edge(coupling_), h);
}

/// u is a sigmoid, symmetric about this point.
double OneNumber::steepest_field() const {
  const Model::Edge edge = model_.edge(coupling_);
  return (model_.log_others - edge.first + edge.rest) / 2;
}

double OneNumber::steepest() const { return std::abs(pass(steepest_field()).slope); }

/// In rising order. B + k u(h) − h falls, except where k du/dh > 1.
std::vector<double> OneNumber::fixed_points() const {
  const auto excess = [this](double h) { return field_ + children_ * pass(h).u - h; };
  const double far =
      1 + std::abs(field_) + children_ * (std::abs(coupling_) + std::abs(field_) + 1);
  std::vector<double> ends{-far, far};
  const auto rises = [this](double h) { return children_ * pass(h).slope > 1; };
  if (const double middle = steepest_field(); rises(middle))
    ends = {-far, bisect(-far, middle, rises), bisect(far, middle, rises), far};
  std::vector<double> roots;
  for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
    const bool starts_above = excess(ends[i]) > 0;
    if (field_ == 0 && model_.kind != kernels::PairKind::hard_core && ends[i] <= 0 &&
        0 <= ends[i + 1]) {
      roots.push_back(0);
    } else if (starts_above != (excess(ends[i + 1]) > 0)) {
      roots.push_back(
          bisect(ends[i], ends[i + 1], [&](double h) { return (excess(h) > 0) != starts_above; }));
    }
  }
  return roots;
}

double OneNumber::limiting_field(std::optional<double> leaf) const {
  const std::vector<double> roots = fixed_points();
  if (leaf) return *leaf > 0 ? roots.back() : roots.front();
  // Free leaves move from 0 along the field, and stop at the first fixed point.
  const auto above = std::ranges::lower_bound(roots, 0.0);
  const bool falls = above == roots.end() || (field_ < 0 && above != roots.begin());
  return falls ? above[-1] : *above;
}

Means OneNumber::at_depth(std::optional<double> leaf, int depth) const {
  double h = leaf.value_or(field_);
  for (int level = 1; level < depth; ++level) h = field_ + children_ * pass(h).u;
  return means_at(h);
}

Means OneNumber::means_at(double h, double bond, bool linear) const {
  const Model::Edge edge = model_.edge(bond * coupling_);
  Model::Passed sent = model_.pass(edge, h);
  if (h == 0 && model_.kind != kernels::PairKind::hard_core) sent.u = 0;
  // What the vertices with edges leave over are isolated ones.
  const double joined = degree_ / (children_ + 1);
  const Model::Terms vertex = model_.vertex_terms(field_, field_ + (children_ + 1) * sent.u);
  const Model::Terms alone = model_.vertex_terms(field_, field_);
  const Model::Terms link = model_.edge_terms(edge, h, h, sent.u);
  const auto sum = [&](double Model::Terms::* term) {
    return joined * vertex.*term + (1 - joined) * alone.*term + degree_ / 2 * link.*term;
  };
  const double across =
      model_.others > 1 && !linear
          ? sent.other_share * (std::exp(edge.same - edge.rest) - std::exp(-edge.rest))
          : 0;
  return exact_means(
      {{thermal::order, model_.magnetization(h)},
       {thermal::growth, children_ * sent.slope * (linear ? 1 : sent.slope)},
       {thermal::transverse_growth, children_ * across * across},
       {thermal::bethe, sum(&Model::Terms::free_entropy)},
       {thermal::energy, -degree_ / 2 * sign_ * bond * link.alignment},
       {thermal::entropy, sum(&Model::Terms::entropy)},
       {thermal::site_mean, joined * vertex.alignment + (1 - joined) * alone.alignment},
       {thermal::overlap,
        joined * std::pow(vertex.alignment, 2) + (1 - joined) * std::pow(alone.alignment, 2)}});
}

Means OneNumber::symmetric_means(kernels::Bonds bonds, bool linear) const {
  // All but the linear growth are even in the coupling.
  Means means = means_at(0, 1, linear);
  if (bonds != kernels::Bonds::gaussian) return means;
  boost::math::quadrature::tanh_sinh<double> integrator(10);
  for (const int observable :
       {thermal::growth, thermal::bethe, thermal::energy, thermal::entropy}) {
    const auto weighed = [&](double bond) {
      return means_at(0, bond)[column_of(observable)].value * std::exp(-bond * bond / 2) *
             std::sqrt(2 / std::numbers::pi);
    };
    means[column_of(observable)].value = integrator.integrate(weighed, 0.0, 10.0, 1e-13);
  }
  return means;
}

// Along the branch, e^K = (e^u (e^h + q − 2) − q + 1)/(e^h − e^u), with u = (h − B)/k.
ExactBranch OneNumber::branch() const {
  if (children_ <= 1) return {};
  const double others = model_.others;
  const double least = std::max(field_, -field_ / (children_ - 1));
  const auto at = [&](double gap) {
    const double h = least + gap;
    const double u = (h - field_) / children_;
    const double rest = (others - 1) * -std::expm1(-u) * std::exp(-h) - std::expm1(-h - u);
    return ExactPoint{u + std::log(rest / -std::expm1(u - h)), model_.magnetization(h)};
  };
  const bool continuous = field_ == 0 && others == 1;
  return trace_exactly(at, 200,
                       continuous ? std::optional(std::log1p(2 / (children_ - 1))) : std::nullopt);
}

}  // namespace cavity
