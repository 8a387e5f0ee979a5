// A user's channel, checked and analyzed once for all the points that share it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/numerics/markov/broadcast.hpp"

namespace cavity {

struct Tables {
  Broadcast broadcast;
  double transmission = 0;
  bool exchangeable = false;
  /// A block model's own.
  std::optional<double> mean_degree;
  std::vector<double> priors;  ///< as given
};

// These throw InputError. `name` is for the whole table, and `places` are its rows'.

/// Checks the shape and the entries, and normalizes rows that are off 1 by rounding.
Matrix checked_kernel(Matrix rows, const std::string& name, std::span<const std::string> places);
/// Checks that no entry is negative and that all rows are equally long.
void check_entries(const Matrix& rows, const std::string& name,
                   std::span<const std::string> places);
/// "name, row 1" and so on.
std::vector<std::string> row_places(const Matrix& rows, const std::string& name);

std::shared_ptr<const Tables> channel_tables(std::vector<Kernel> kernels,
                                             const std::vector<double>& priors,
                                             const std::string& option);
std::shared_ptr<const Tables> block_tables(const Matrix& affinity,
                                           const std::vector<double>& priors);

}  // namespace cavity
