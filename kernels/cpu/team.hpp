// What the drivers of instances share: threads, and a job's memory.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

#include "kernels/cpu/flush_denormals.hpp"
#include "kernels/cpu/machine.hpp"

namespace cavity::kernels::cpu {

/// For parts of one job. `work` must not throw.
template <class Work>
void for_each(std::size_t first, std::size_t last, int threads, const Work& work) {
  if (threads == 1 || last - first < 2) {
    for (std::size_t i = first; i < last; ++i) work(i);
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    const FlushDenormals flush;
#pragma omp for schedule(guided)
    for (std::size_t i = first; i < last; ++i) work(i);
  }
}

/// The threads share a large job, and take a small one each. `run(job, threads)` returns the
/// seconds that it took, and so does this.
template <class IsLarge, class Run>
double run_jobs(std::size_t jobs, int threads, const IsLarge& is_large, const Run& run) {
  double seconds = 0;
  std::vector<std::size_t> small;
  for (std::size_t job = 0; job < jobs; ++job) {
    if (is_large(job)) {
      seconds += run(job, threads);
    } else {
      small.push_back(job);
    }
  }
  const int team = static_cast<int>(std::clamp<std::size_t>(small.size(), 1, threads));
  std::exception_ptr failure;
#pragma omp parallel for num_threads(team) schedule(dynamic) reduction(+ : seconds)
  for (const std::size_t job : small) {
    try {
      seconds += run(job, 1) / team;
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return seconds;
}

/// `of(constant)` for the constant that equals `set`.
template <class Of>
auto for_set([[maybe_unused]] InstructionSet set, const Of& of) {
  using enum InstructionSet;
#ifdef CAVITY_AVX
  if (set == avx512) return of(std::integral_constant<InstructionSet, avx512>());
  if (set == avx2) return of(std::integral_constant<InstructionSet, avx2>());
#endif
  return of(std::integral_constant<InstructionSet, baseline>());
}

class HostMemory {
 public:
  template <class Vector>
  static auto share(Vector& values) {
    return values.data();
  }
  template <class T>
  T* zeros(std::size_t count) {
    blocks_.push_back(allocate(std::max<std::size_t>(1, count) * sizeof(T)));
    auto* block = reinterpret_cast<T*>(blocks_.back().get());
    std::uninitialized_value_construct_n(block, count);
    return block;
  }
  template <class T>
  T* copy(const std::vector<T>& values) {
    T* block = zeros<T>(values.size());
    std::ranges::copy(values, block);
    return block;
  }

 private:
  std::vector<Memory> blocks_;
};

}  // namespace cavity::kernels::cpu
