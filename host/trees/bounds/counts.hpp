// Means over the colors of a vertex's neighbors, for the Potts channel.
#pragma once

#include <complex>
#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "kernels/population/job.hpp"

namespace cavity {

/// A sum that would take more than a few seconds.
struct TooMuchWork : std::exception {};

/// The number of neighbors: Poisson, or with these shares.
struct Neighbors {
  bool poisson;
  double mean;
  std::vector<double> shares;
};

/// The vertex has color 0, and each neighbor's color comes through the Potts channel with the
/// eigenvalue `lambda`. This is E log(Σ_x w^(n_x)) over the counts n_x of the colors.
double mean_log_sum(int q, double lambda, double log_w, const Neighbors& neighbors);

/// The chance that color 0 is the most frequent, or the least if `lambda` < 0. Ties are shared.
double chance_to_win(int q, double lambda, const Neighbors& neighbors);

}  // namespace cavity
