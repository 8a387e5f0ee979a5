// The speed of the population update and of belief propagation on each backend, beside `reference`.
#pragma once

#include <string>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/result.hpp"
#include "cavity/run.hpp"

namespace cavity {

struct BenchOptions {
  /// Time given to each case on each backend.
  double seconds = 1;
  /// The population defaults to 10⁶, and a graph has a tenth as many vertices. A backend, if named,
  /// is the only one beside `reference`.
  RunOptions run{};
};

struct Timing {
  std::string name;
  Backend backend = Backend::cpu;
  int threads = 0;  ///< 0 on a device
  std::int64_t population = 0;
  int replicas = 0;
  double updates_per_second = 0;
  double speedup = 0;  ///< over `reference`, on the same case in the same run
  /// Members read and written, whether a cache or the memory served them.
  double bytes_per_second = 0;
  double copy_bytes_per_second = 0;
};

/// A timing per case and backend, then the geometric means of the four Potts cases.
std::vector<Timing> bench(const BenchOptions& options = {});

Row to_row(const Timing& timing);

}  // namespace cavity
