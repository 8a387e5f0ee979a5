// Where a job's arrays lie in memory. The CPU and CUDA drivers share this.
#pragma once

#include <cstddef>

#include "kernels/population/job.hpp"

namespace cavity::kernels {

/// The head is small, starts with known contents and holds the records. The body holds the two
/// buffers and the sums, and starts undefined. Sizes are multiples of `alignment`.
class Layout {
 public:
  static constexpr std::size_t alignment = 256;

  explicit Layout(const Job& job);

  [[nodiscard]] std::size_t head_bytes() const { return head_bytes_; }
  [[nodiscard]] std::size_t body_bytes() const { return body_bytes_; }
  [[nodiscard]] std::size_t buffer_bytes() const { return buffer_bytes_; }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  /// The most that a step can have.
  [[nodiscard]] std::size_t windows() const { return windows_; }
  /// All that the job needs, a kept copy of its members included.
  [[nodiscard]] std::size_t total_bytes() const;

  /// Fills a zeroed host copy of the head.
  void write_head(std::byte* head) const;
  /// The population whose head and body will be at these addresses, which are not read.
  [[nodiscard]] Population place(std::byte* head, std::byte* body) const;
  /// The trace of a run that got to `step`, from host copies of its head and its population.
  [[nodiscard]] Trace read_head(const std::byte* head, const Population& p, std::uint32_t step,
                                double seconds,
                                const std::function<void(void* to)>& copy_body) const;
  /// A buffer in the order of `Trace::members`.
  [[nodiscard]] std::vector<float> by_component(const float* buffer) const;

 private:
  const Job* job_;
  Geometry geometry_;
  std::size_t windows_;
  std::size_t record_count_;
  std::array<std::size_t, max_stages> laws_{};
  std::size_t constants_;
  std::size_t moments_;
  std::size_t tickets_;
  std::size_t slots_;
  std::size_t sources_;
  std::size_t first_ranks_;
  std::size_t lines_;
  std::size_t other_lines_;
  std::size_t window_lines_;
  std::size_t records_;
  std::size_t head_bytes_;
  std::size_t buffer_bytes_;
  std::size_t body_bytes_;
};

}  // namespace cavity::kernels
