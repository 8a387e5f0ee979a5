// The CUDA driver of a build without nvcc.
#include "kernels/bp/job.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/cuda/devices.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/peel/job.hpp"
#include "kernels/population/job.hpp"

namespace cavity::kernels::cuda {
namespace {
constexpr const char* reason = "this build has the CPU backends only, because nvcc was not found";
}

std::vector<Device> devices(std::optional<int> /*preferred*/) {
  return {{.name = "none", .obstacle = reason, .count = cpu::has_nvidia_card() ? 1 : 0}};
}
std::size_t available_bytes(int /*device*/) { throw Failure(reason); }
std::shared_ptr<void> keep_pool(int /*device*/) { throw Failure(reason); }
double copy_bandwidth(int /*device*/) { throw Failure(reason); }

}  // namespace cavity::kernels::cuda

namespace cavity::kernels::bp {

template <class Real>
double run_on_cuda(std::span<Job<Real>> /*jobs*/, int /*device*/, const StopRequest& /*stop*/) {
  throw cuda::Failure(cuda::reason);
}
template double run_on_cuda(std::span<Job<float>>, int, const StopRequest&);
template double run_on_cuda(std::span<Job<double>>, int, const StopRequest&);

}  // namespace cavity::kernels::bp

namespace cavity::kernels {

std::vector<Trace> run_on_cuda(std::span<const Job* const> /*jobs*/, int /*device*/,
                               const StopRequest& /*stop*/) {
  throw cuda::Failure(cuda::reason);
}
double glauber::run_on_cuda(std::span<Job* const> /*jobs*/, int /*device*/,
                            const StopRequest& /*stop*/) {
  throw cuda::Failure(cuda::reason);
}
std::vector<peel::Outcome> peel::run_on_cuda(const Job& /*job*/, int /*device*/) {
  throw cuda::Failure(cuda::reason);
}

}  // namespace cavity::kernels
