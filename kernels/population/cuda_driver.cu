// Runs population jobs on a CUDA device.
#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <tuple>

#include "kernels/cuda/pace.hpp"
#include "kernels/population/cuda_batch.hpp"
#include "kernels/population/layout.hpp"

namespace cavity::kernels {
namespace {

using cuda::check;
using cuda::DeviceBuffer;
using cuda::DeviceSpan;

/// One block does the chunks of a step in turn in about the time of a launch, up to so many floats.
constexpr double resident_floats = 1 << 18;
/// A block takes several chunks if that still leaves so many blocks, which fill any card a few
/// times over. It then looks its population up and reports to it once for all of them.
constexpr std::size_t ample_blocks = 4096;
constexpr std::uint32_t most_block_chunks = 8;

/// A job, and where its head and body lie in the wave's two allocations.
struct Entry {
  const Job* job;
  std::size_t position;
  Layout layout;
  std::size_t head = 0;
  std::size_t body = 0;

  [[nodiscard]] std::uint32_t chunks() const { return layout.geometry().chunks; }
  [[nodiscard]] std::uint32_t steps_left() const {
    return job->schedule.generations() * job->rule.compiled->stages - job->first_step();
  }
  /// Whether it stays in one block, which then needs no launch between steps.
  [[nodiscard]] bool resident() const {
    const double floats = job->floats_per_update() * job->members * job->rule.parts;
    return chunks() == 1 || (chunks() <= most_block_chunks && floats <= resident_floats);
  }
  /// Jobs of one kind share their launches.
  [[nodiscard]] auto kind() const {
    return std::tuple(job->rule.compiled, layout.geometry().bands, resident());
  }
};

/// The jobs of one kind, on a stream of their own.
class Queue {
 public:
  Queue(std::span<const Entry> entries, DeviceSpan<Population> populations)
      : entries_(entries),
        kernels_(*entries.front().job->rule.compiled->cuda),
        block_chunks_(choose_block_chunks()),
        starts_(count_blocks()),
        first_block_(std::span<const std::uint32_t>(starts_)),
        owner_(starts_.back()),
        batch_{populations,
               first_block_.span(),
               owner_.span(),
               block_chunks_,
               entries.front().layout.geometry().bands * tile_size,
               stream_.get()} {
    index_blocks(batch_);
    kernels_.start(batch_);
  }

  [[nodiscard]] std::uint32_t done() const { return done_; }
  [[nodiscard]] std::uint32_t length() const { return entries_.front().steps_left(); }
  [[nodiscard]] bool resident() const { return entries_.front().resident(); }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  /// Launches the steps up to this one.
  void go_to(std::uint32_t target) {
    while (done_ < target) {
      while (entries_[batch_.populations.size - 1].steps_left() <= done_)
        batch_.owner.size = starts_[--batch_.populations.size];
      const std::uint32_t count = resident() ? target - done_ : 1;
      kernels_.update(batch_, done_, count);
      done_ += count;
    }
  }

 private:
  [[nodiscard]] std::uint32_t choose_block_chunks() const {
    if (resident()) return most_block_chunks;
    std::size_t chunks = 0;
    for (const Entry& entry : entries_) chunks += entry.chunks();
    return std::bit_floor(std::clamp<std::size_t>(chunks / ample_blocks, 1, most_block_chunks));
  }

  /// The first block of each job, and then the number of all.
  [[nodiscard]] std::vector<std::uint32_t> count_blocks() const {
    std::vector<std::uint32_t> starts{0};
    for (const Entry& entry : entries_)
      starts.push_back(starts.back() + (entry.chunks() + block_chunks_ - 1) / block_chunks_);
    return starts;
  }

  std::span<const Entry> entries_;
  const CudaKernels& kernels_;
  cuda::Stream stream_;
  std::uint32_t block_chunks_;
  std::vector<std::uint32_t> starts_;
  DeviceBuffer<std::uint32_t> first_block_;
  DeviceBuffer<std::uint32_t> owner_;
  DeviceBatch batch_;
  std::uint32_t done_ = 0;
};

/// Each queue gets through the same share of its steps in a stretch, so that all overlap from start
/// to end. Returns the seconds that they took.
double advance(std::deque<Queue>& queues, const StopRequest& stop) {
  std::uint64_t longest = 0;
  std::vector<cudaStream_t> streams;
  for (const Queue& queue : queues) {
    longest = std::max<std::uint64_t>(longest, queue.length());
    streams.push_back(queue.stream());
  }
  check(cudaDeviceSynchronize(), "start the populations");
  const auto begin = std::chrono::steady_clock::now();
  cuda::Throttle throttle(streams);
  for (std::uint64_t step = 0; step < longest && (step == 0 || !stop());) {
    const std::uint64_t end = std::min(longest, step + throttle.steps());
    const auto launch_up_to = [&](std::uint64_t reached, bool resident) {
      for (Queue& queue : queues) {
        if (queue.resident() == resident)
          queue.go_to(
              static_cast<std::uint32_t>((reached * queue.length() + longest - 1) / longest));
      }
    };
    launch_up_to(end, true);
    while (step < end) launch_up_to(++step, false);
    throttle.end_stretch();
  }
  check(cudaDeviceSynchronize(), "run the population kernels");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

std::vector<float> download_members(const Population& p, const Layout& layout) {
  std::vector<float> buffer(layout.buffer_bytes() / sizeof(float));
  download(DeviceSpan<float>{p.buffers[p.steps() % 2], buffer.size()}, std::span(buffer));
  return layout.by_component(buffer.data());
}

std::shared_ptr<const State> keep_state(const Population& p, std::size_t bytes, int device) {
  const auto kept = std::make_shared<DeviceBuffer<std::byte>>(bytes);
  check(cudaMemcpy(kept->span().address, p.buffers[p.steps() % 2], bytes, cudaMemcpyDeviceToDevice),
        "keep a population");
  const auto copy_to_host = [kept, bytes](void* to) {
    download(kept->span(), std::span(static_cast<std::byte*>(to), bytes));
  };
  return std::make_shared<State>(State{bytes, copy_to_host, device, kept->span().address});
}

/// Into both buffers, since selection compares a new member with the one it would overwrite.
void put_state(const State& state, const Population& p, int device) {
  const char* action = "start from an earlier population";
  check(
      state.device == device
          ? cudaMemcpy(p.buffers[0], state.address, state.bytes, cudaMemcpyDeviceToDevice)
          : cudaMemcpy(p.buffers[0], state.contents().data(), state.bytes, cudaMemcpyHostToDevice),
      action);
  check(cudaMemcpy(p.buffers[1], p.buffers[0], state.bytes, cudaMemcpyDeviceToDevice), action);
}

/// By kind, and the longest first.
std::vector<Entry> arrange(std::span<const Job* const> jobs) {
  std::vector<Entry> entries;
  entries.reserve(jobs.size());
  for (const Job* job : jobs) entries.push_back({job, entries.size(), Layout(*job)});
  std::ranges::sort(entries, std::greater{},
                    [](const Entry& entry) { return std::pair(entry.kind(), entry.steps_left()); });
  for (std::size_t i = 1; i < entries.size(); ++i) {
    entries[i].head = entries[i - 1].head + entries[i - 1].layout.head_bytes();
    entries[i].body = entries[i - 1].body + entries[i - 1].layout.body_bytes();
  }
  return entries;
}

}  // namespace

std::vector<Trace> run_on_cuda(std::span<const Job* const> jobs, int device,
                               const StopRequest& stop) {
  if (stop()) return std::vector<Trace>(jobs.size());
  check(cudaSetDevice(device), "select the device");
  const std::vector<Entry> entries = arrange(jobs);
  std::vector<std::byte> host_heads(entries.back().head + entries.back().layout.head_bytes());
  for (const Entry& entry : entries) entry.layout.write_head(&host_heads[entry.head]);
  const DeviceBuffer<std::byte> heads{std::span<const std::byte>(host_heads)};
  const DeviceBuffer<std::byte> bodies(entries.back().body + entries.back().layout.body_bytes());
  const auto body_of = [&](const Entry& entry) {
    return DeviceSpan<std::byte>{bodies.span().address + entry.body, entry.layout.body_bytes()};
  };

  std::vector<Population> populations;
  populations.reserve(entries.size());
  double work = 0;
  for (const Entry& entry : entries) {
    const DeviceSpan<std::byte> body = body_of(entry);
    populations.push_back(entry.layout.place(heads.span().address + entry.head, body.address));
    work += entry.job->work();
    if (const std::shared_ptr<const Snapshot>& from = entry.job->resume) {
      check(cudaMemcpy(body.address, &from->memory[entry.layout.head_bytes()], body.size,
                       cudaMemcpyHostToDevice),
            "copy a snapshot to the device");
    }
  }
  const DeviceBuffer<Population> on_device{std::span<const Population>(populations)};
  std::deque<Queue> queues;
  std::vector<const Queue*> queue_of;
  for (std::size_t first = 0, last = 0; first < entries.size(); first = last) {
    while (last < entries.size() && entries[last].kind() == entries[first].kind()) ++last;
    queues.emplace_back(std::span(entries).subspan(first, last - first),
                        DeviceSpan<Population>{on_device.span().address + first, last - first});
    queue_of.resize(last, &queues.back());
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Job& job = *entries[i].job;
    if (job.start && !job.resume) put_state(*job.start, populations[i], device);
  }
  const double seconds = advance(queues, stop);

  download(heads.span(), std::span(host_heads));
  download(on_device.span(), std::span(populations));
  std::vector<Trace> traces(jobs.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [job, position, layout, head, body] = entries[i];
    const DeviceSpan<std::byte> from = body_of(entries[i]);
    Trace& trace = traces[position];
    trace = layout.read_head(
        &host_heads[head], populations[i], job->first_step() + queue_of[i]->done(),
        seconds * job->work() / work,
        [&](void* to) { download(from, std::span(static_cast<std::byte*>(to), from.size)); });
    if (job->keep_state && trace.finished)
      trace.state = keep_state(populations[i], layout.buffer_bytes(), device);
    if (job->keep_members && trace.finished)
      trace.members = download_members(populations[i], layout);
  }
  return traces;
}

}  // namespace cavity::kernels
