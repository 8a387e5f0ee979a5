// Runs population jobs on a CUDA device.
#include <algorithm>
#include <chrono>
#include <numeric>

#include "kernels/cuda/pace.hpp"
#include "kernels/population/cuda_batch.hpp"
#include "kernels/population/layout.hpp"

namespace cavity::kernels {
namespace {

using cuda::check;
using cuda::DeviceBuffer;
using cuda::DeviceSpan;

/// A job, and where its head and body lie in the wave's two allocations.
struct Entry {
  std::size_t position;
  Layout layout;
  std::size_t head;
  std::size_t body;
};

/// Returns the step that it got to, and the seconds that the steps took.
std::pair<std::uint32_t, double> advance(const CudaKernels& kernels, DeviceBatch batch,
                                         std::span<const Population> populations,
                                         const StopRequest& stop) {
  const std::uint32_t first = populations.front().first_step;
  check(cudaDeviceSynchronize(), "start the populations");
  const auto begin = std::chrono::steady_clock::now();
  cuda::Throttle throttle;
  std::uint32_t step = first;
  for (; step < populations.front().steps() && (step == first || !stop()); ++step) {
    while (populations[batch.populations.size - 1].steps() <= step) {
      batch.owner.size -= populations[--batch.populations.size].chunks();
    }
    kernels.update(batch, step);
    kernels.steer(batch, step + 1);
    throttle.step();
  }
  check(cudaDeviceSynchronize(), "run the population kernels");
  return {step, std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count()};
}

std::vector<float> download_members(const Population& p) {
  std::vector<float> members(std::size_t{p.members} * p.shape.floats());
  for (int x = 0; x < p.shape.floats(); ++x) {
    download(DeviceSpan<float>{p.buffers[p.steps() % 2] + x * p.stride(), p.members},
             std::span(members).subspan(std::size_t{p.members} * x, p.members));
  }
  return members;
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

void put_state(const State& state, const Population& p, int device) {
  check(
      state.device == device
          ? cudaMemcpy(p.buffers[0], state.address, state.bytes, cudaMemcpyDeviceToDevice)
          : cudaMemcpy(p.buffers[0], state.contents().data(), state.bytes, cudaMemcpyHostToDevice),
      "start from an earlier population");
}

}  // namespace

std::vector<Trace> run_on_cuda(std::span<const Job* const> jobs, int device,
                               const StopRequest& stop) {
  if (stop()) return std::vector<Trace>(jobs.size());
  check(cudaSetDevice(device), "select the device");
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return jobs[a]->schedule.generations() > jobs[b]->schedule.generations();
  });

  std::vector<Entry> entries;
  std::size_t head_bytes = 0;
  std::size_t body_bytes = 0;
  std::size_t blocks = 0;
  double work = 0;
  for (const std::size_t position : order) {
    entries.push_back({position, Layout(*jobs[position]), head_bytes, body_bytes});
    head_bytes += entries.back().layout.head_bytes();
    body_bytes += entries.back().layout.body_bytes();
    blocks += jobs[position]->members / chunk_size;
    work += jobs[position]->work();
  }
  std::vector<std::byte> host_heads(head_bytes);
  for (const Entry& entry : entries) entry.layout.write_head(&host_heads[entry.head]);
  const DeviceBuffer<std::byte> heads{std::span<const std::byte>(host_heads)};
  const DeviceBuffer<std::byte> bodies(body_bytes);

  std::vector<Population> populations;
  populations.reserve(entries.size());
  for (const Entry& entry : entries) {
    populations.push_back(
        entry.layout.place(heads.span().address + entry.head, bodies.span().address + entry.body));
    if (const std::shared_ptr<const Snapshot>& from = jobs[entry.position]->resume) {
      check(cudaMemcpy(bodies.span().address + entry.body, &from->memory[entry.layout.head_bytes()],
                       entry.layout.body_bytes(), cudaMemcpyHostToDevice),
            "copy a snapshot to the device");
    }
  }
  const DeviceBuffer<Population> on_device{std::span<const Population>(populations)};
  const DeviceBuffer<std::uint32_t> first_block(jobs.size());
  const DeviceBuffer<std::uint32_t> owner(blocks);
  const DeviceBatch batch{on_device.span(), first_block.span(), owner.span()};
  index_blocks(batch);
  const CudaKernels& kernels = *jobs.front()->rule.compiled->cuda;
  kernels.steer(batch, populations.front().first_step);
  if (populations.front().first_step == 0) kernels.start(batch);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Job& job = *jobs[entries[i].position];
    if (job.start && !job.resume) put_state(*job.start, populations[i], device);
  }
  const auto [step, seconds] = advance(kernels, batch, populations, stop);

  download(heads.span(), std::span(host_heads));
  download(on_device.span(), std::span(populations));
  std::vector<Trace> traces(jobs.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Job& job = *jobs[entries[i].position];
    Trace& trace = traces[entries[i].position];
    const DeviceSpan<std::byte> body{bodies.span().address + entries[i].body,
                                     entries[i].layout.body_bytes()};
    trace = entries[i].layout.read_head(
        &host_heads[entries[i].head], populations[i], step, seconds * job.work() / work,
        [&](void* to) { download(body, std::span(static_cast<std::byte*>(to), body.size)); });
    if (job.keep_state && trace.finished)
      trace.state = keep_state(populations[i], entries[i].layout.buffer_bytes(), device);
    if (job.keep_members && trace.finished) trace.members = download_members(populations[i]);
  }
  return traces;
}

}  // namespace cavity::kernels
