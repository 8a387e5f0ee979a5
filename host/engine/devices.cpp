// Which device a process uses, and how much of its machine is its own.
#include "host/engine/executor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/cpu/machine.hpp"

namespace cavity {
namespace {

namespace cpu = kernels::cpu;
namespace cuda = kernels::cuda;

Device cpu_device(int threads) {
  return {Backend::cpu,
          fmt::format("{}, {} thread{}", cpu::name(cpu::instruction_sets().back()), threads,
                      threads == 1 ? "" : "s"),
          cpu::memory_bytes(), ""};
}

Device reference_device() {
  return {Backend::reference, "plain C++, 1 thread", cpu::memory_bytes(), ""};
}

/// The card that this process takes, or the reason that it has none. Nothing if it wants none.
std::optional<cuda::Device> own_card(const RunOptions& options) {
  if (options.backend != Backend::cuda && options.backend != Backend::automatic)
    return std::nullopt;
  return cuda::devices(options.cluster.local_rank).back();
}

/// Each core is divided among the processes of this machine that may run on it.
int share_cores(const Cluster& cluster) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string machine = name.data() + std::string(" ");
  const std::string own = machine + cpu::allowed_cores();
  std::vector<int> users(own.size());
  for (const std::string& other : cluster.exchange(own)) {
    for (std::size_t i = machine.size();
         other.starts_with(machine) && i < std::min(own.size(), other.size()); ++i)
      users[i] += other[i] == '1' ? 1 : 0;
  }
  double cores = 0;
  for (std::size_t i = machine.size(); i < own.size(); ++i)
    cores += own[i] == '1' ? 1.0 / users[i] : 0;
  cores = std::min(cores, cpu::quota() / cluster.local_size);
  return std::clamp(static_cast<int>(cores + 1e-6), 1, cpu::default_threads());
}

}  // namespace

std::vector<Device> devices() {
  std::vector<Device> found;
  for (const cuda::Device& device : cuda::devices()) {
    found.push_back({Backend::cuda, device.name, device.memory_bytes, device.obstacle});
  }
  found.push_back(cpu_device(cpu::default_threads()));
  found.push_back(reference_device());
  return found;
}

void share_machine(RunOptions& options) {
  Cluster& cluster = options.cluster;
  if (cluster.size == 1) return;
  cluster.threads = share_cores(cluster);
  const cuda::Device card = own_card(options).value_or(cuda::Device());
  const std::size_t users = std::ranges::count(cluster.exchange(card.id), card.id);
  // Every process has opened its card by now, and none takes more of it until all have looked.
  cluster.together([&] {
    if (!card.id.empty() && card.obstacle.empty())
      cluster.card_bytes = on_device([&] { return cuda::available_bytes(card.index); }) / users;
  });
}

Resources find_resources(const RunOptions& options) {
  const Cluster& cluster = options.cluster;
  Resources found{.threads = options.threads.value_or(cluster.threads.value_or(
                      std::max(1, cpu::default_threads() / cluster.local_size)))};
  found.device =
      options.backend == Backend::reference ? reference_device() : cpu_device(found.threads);
  // The system and the rest of the program need some.
  found.memory = (found.device.memory_bytes - found.device.memory_bytes / 10) / cluster.local_size;
  const std::optional<cuda::Device> card = own_card(options);
  if (!card) return found;
  if (card->obstacle.empty()) {
    found.device = {Backend::cuda, card->name, card->memory_bytes, ""};
    found.cuda_index = card->index;
    const int users = (cluster.local_size + card->count - 1) / card->count;
    found.memory = cluster.card_bytes
                       ? *cluster.card_bytes
                       : on_device([&] { return cuda::available_bytes(card->index); }) / users;
  } else if (options.backend == Backend::cuda) {
    throw DeviceError(
        fmt::format("`backend` cuda has no usable device: {}. Use `backend` cpu", card->obstacle));
  } else if (card->count > 0 && options.notice) {
    options.notice(
        fmt::format("running on the CPU, since the GPU cannot be used: {}", card->obstacle));
  }
  return found;
}

}  // namespace cavity
