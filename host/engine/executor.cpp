#include "host/engine/executor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "kernels/cpu/machine.hpp"

namespace cavity {
namespace {

namespace cpu = kernels::cpu;
namespace cuda = kernels::cuda;

constexpr int max_threads = 1024;

std::string size_text(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e9 ? fmt::format("{:.4g} MB", size / 1e6) : fmt::format("{:.4g} GB", size / 1e9);
}

}  // namespace

void check_count(std::optional<std::int64_t> value, const char* option, std::int64_t most,
                 std::int64_t least) {
  if (value && (*value < least || *value > most)) {
    throw InputError(fmt::format("{} must be from {} to {}, not {}", option, least, most, *value));
  }
}

Device select_device(const RunOptions& options) { return Executor(options).device(); }

Executor::Executor(const RunOptions& options) {
  check_count(options.threads, "`threads`", max_threads);
  check_count(options.replicas, "`replicas`", max_replicas);
  check_count(options.population, "`population`", std::int64_t{1} << 50);
  const Resources found = find_resources(options);
  device_ = found.device;
  hardware_ = {found.cuda_index, found.threads, cpu::instruction_sets().back()};
  memory_is_given_ = options.memory && *options.memory < found.memory;
  memory_ = std::min(found.memory, options.memory.value_or(found.memory));
}

double Executor::copy_bandwidth() const {
  if (device_.backend == Backend::cuda) {
    return on_device([&] { return cuda::copy_bandwidth(hardware_.device); });
  }
  return cpu::copy_bandwidth(device_.backend == Backend::cpu ? threads() : 1);
}

void Executor::check_bytes(std::string_view needs, double bytes, std::string_view remedy) const {
  if (bytes <= static_cast<double>(memory_)) return;
  const std::string holder = device_.backend == Backend::cuda ? device_.name : "this machine";
  throw InputError(fmt::format(
      "{} {}, and {} {}{}", needs, size_text(static_cast<std::size_t>(bytes)),
      memory_is_given_ ? "`memory` allows" : holder + " can use", size_text(memory_), remedy));
}

void Executor::distrust_device() const {
  throw DeviceError(fmt::format(
      "{} disagrees with the CPU on a small test run, so its results cannot be trusted. Use "
      "`backend` cpu, and please report this",
      device_.name));
}

}  // namespace cavity
