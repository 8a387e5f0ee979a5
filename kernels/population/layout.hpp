// Where a job's arrays lie in memory. The CPU and CUDA drivers share this.
#pragma once

#include <cstddef>

#include "kernels/population/job.hpp"

namespace cavity::kernels {

/// The head is small, starts with known contents and holds the records. The body holds the two
/// buffers and the chunk sums, and starts undefined. Sizes are multiples of `alignment`.
class Layout {
 public:
  static constexpr std::size_t alignment = 256;

  explicit Layout(const Job& job);

  [[nodiscard]] std::size_t head_bytes() const { return head_bytes_; }
  [[nodiscard]] std::size_t body_bytes() const { return body_bytes_; }
  [[nodiscard]] std::size_t buffer_bytes() const { return buffer_bytes_; }
  [[nodiscard]] int slot_capacity() const { return slot_capacity_; }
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

 private:
  const Job* job_;
  int slot_capacity_ = 0;
  std::size_t record_count_;
  std::array<std::size_t, max_stages> laws_{};
  std::size_t constants_;
  std::size_t moments_;
  std::size_t slots_;
  std::size_t records_;
  std::size_t head_bytes_;
  std::size_t buffer_bytes_;
  std::size_t body_bytes_;
};

}  // namespace cavity::kernels
