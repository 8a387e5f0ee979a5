// That the harness catches what it is for, and what the CUDA driver does on a poor device.
#include "host/trees/limit/relaxation.hpp"
#include "kernels/cuda/runtime.hpp"
#include "tests/simt/machine.hpp"
#include "tests/support/instances.hpp"

namespace cavity::kernels::cuda {
extern __shared__ double block_memory[];  // NOLINT(modernize-avoid-c-arrays): CUDA's syntax
}

namespace cavity::test {

std::vector<Backend> backends_under_test() { return {Backend::cuda}; }

namespace {

namespace cuda = kernels::cuda;
using Span = cuda::DeviceSpan<double>;

class Harness : public testing::Test {
 protected:
  void TearDown() override { simt::machine() = {}; }

  static std::vector<double> run(void (*kernel)(Span), unsigned threads = 64,
                                 std::size_t shared_bytes = 64 * sizeof(double)) {
    const cuda::DeviceBuffer<double> buffer(64);
    cuda::launch(kernel, 1, threads, shared_bytes, buffer.span());
    std::vector<double> values(64);
    cuda::download(buffer.span(), std::span(values));
    return values;
  }

  static std::string failure(void (*kernel)(Span)) {
    return message_of<cuda::Failure>([&] { run(kernel); });
  }

  static Reconstruction small_run(Backend backend) {
    return reconstruct(Coloring{3}, Children{4},
                       {.depth = 2, .run = {.backend = backend, .population = 1024}});
  }
};

template <bool Barrier>
void reverse(Span out) {
  cuda::block_memory[threadIdx.x] = threadIdx.x;
  if (Barrier) __syncthreads();
  out[threadIdx.x] = cuda::block_memory[63 - threadIdx.x];
}

TEST_F(Harness, AMissingBarrierReadsPoison) {
  const auto is_nan = [](double x) { return std::isnan(x); };
  EXPECT_EQ(run(reverse<true>)[3], 60);
  EXPECT_EQ(std::ranges::count_if(run(reverse<true>), is_nan), 0);
  EXPECT_EQ(std::ranges::count_if(run(reverse<false>), is_nan), 32);
  EXPECT_EQ(std::ranges::count_if(run([](Span) {}), is_nan), 64);
}

TEST_F(Harness, ShufflesWithinAWarp) {
  const auto values =
      run([](Span out) { out[threadIdx.x] = __shfl_down_sync(~0U, threadIdx.x, 4); });
  EXPECT_EQ(values[33], 37);
  EXPECT_EQ(values[30], 30);
}

TEST_F(Harness, CatchesDivergenceAndOverruns) {
  EXPECT_TRUE(mentions(failure([](Span) {
                         if (threadIdx.x != 5) __syncthreads();
                       }),
                       "diverged"));
  EXPECT_TRUE(mentions(failure([](Span) {
                         if (threadIdx.x != 5) __shfl_down_sync(~0U, 1, 1);
                       }),
                       "diverged"));
  EXPECT_TRUE(mentions(failure([](Span out) { out[threadIdx.x + 1] = 0; }), "out of bounds"));
  EXPECT_TRUE(
      mentions(failure([](Span) { cuda::block_memory[threadIdx.x + 1] = 0; }), "shared memory"));
}

TEST_F(Harness, EnforcesTheHardwareLimitsAndCopyDirections) {
  EXPECT_THROW(run([](Span) {}, 1025), cuda::Failure);
  EXPECT_THROW(run([](Span) {}, 32, 48 * 1024 + 1), cuda::Failure);
  std::vector<double> host(4);
  EXPECT_THROW(cuda::download(Span{host.data(), 4}, std::span(host)), cuda::Failure);
}

TEST_F(Harness, WithoutADriverAutoUsesTheCpuAndCudaSaysWhy) {
  EXPECT_EQ(select_device({}).backend, Backend::cuda);
  simt::machine().has_driver = false;
  EXPECT_EQ(select_device({}).backend, Backend::cpu);
  EXPECT_TRUE(
      mentions(message_of<DeviceError>([] { small_run(Backend::cuda); }), "no NVIDIA driver"));
}

TEST_F(Harness, AutoSaysWhyItPassesOverACard) {
  std::string said;
  const RunOptions options{.notice = [&](const std::string& line) { said = line; }};
  EXPECT_EQ(select_device(options).backend, Backend::cuda);
  EXPECT_EQ(said, "");
  simt::machine().refuses_kernels = true;
  EXPECT_EQ(select_device(options).backend, Backend::cpu);
  EXPECT_TRUE(mentions(said, "running on the CPU"));
  EXPECT_TRUE(mentions(said, "the PTX is too new. Build with -DCMAKE_CUDA_ARCHITECTURES=86"));
}

TEST_F(Harness, ProcessesDivideACardThatTheyShare) {
  const std::size_t alone = Executor({}).memory();
  for (const bool same : {true, false}) {
    // The other process has this card, or one that only it can see.
    const auto exchange = [&](const std::string& own) {
      return std::vector{own, same || own.empty() ? own : "other"};
    };
    RunOptions options{.cluster = {.size = 2, .local_size = 2, .exchange = exchange}};
    EXPECT_EQ(Executor(options).memory(), alone / 2);
    share_machine(options);
    EXPECT_EQ(Executor(options).memory(), same ? alone / 2 : alone);
  }
}

TEST_F(Harness, ALaunchWaitsInTheQueue) {
  const cuda::DeviceBuffer<double> buffer(1);
  cuda::launch(+[](Span out) { out[0] = 1; }, 1, 1, 0, buffer.span());
  EXPECT_TRUE(std::isnan(*buffer.span().address));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(*buffer.span().address, 1);
}

TEST_F(Harness, ASlowDeviceIsOnlyAFewLaunchesFromAStop) {
  const std::vector<std::function<Status(const RunOptions&)>> commands{
      [](const RunOptions& run) {
        return reconstruct(Coloring{3}, Children{4}, {.depth = 400, .run = run}).status;
      },
      [](const RunOptions& run) {
        const Ising glass{.beta = 2, .couplings = Couplings::pm};
        return belief_propagation(glass, sized(Degree{4}, 200), {.run = run}).status;
      },
      [](const RunOptions& run) {
        return sample(Ising{.beta = 1}, sized(Degree{3}, 50), {.sweeps = 100'000, .run = run})
            .status;
      }};
  for (const auto& command : commands) {
    simt::machine() = {.delay = std::chrono::milliseconds(15)};
    RunOptions run{.backend = Backend::cuda,
                   .cancelled = [] { return simt::machine().completed >= 24; }};
    if (&command == commands.data()) run.population = 256;
    EXPECT_EQ(command(run), Status::interrupted);
    EXPECT_LE(simt::machine().launches, 24 + 6);
  }
}

TEST_F(Harness, ASmallDeviceRunsInWavesOrRefuses) {
  simt::machine().memory_bytes = 100'000;
  EXPECT_EQ(small_run(Backend::cuda).psi, small_run(Backend::cpu).psi);
  simt::machine().memory_bytes = 20'000;
  EXPECT_TRUE(
      mentions(message_of<InputError>([] { small_run(Backend::cuda); }), "SIMT harness can use"));
}

TEST_F(Harness, ADeviceThatComputesWronglyIsRefused) {
  simt::machine().corrupts_downloads = true;
  EXPECT_TRUE(mentions(message_of<DeviceError>([] { small_run(Backend::cuda); }),
                       "disagrees with the CPU"));
}

/// What a batch of coloring runs asks of the device.
simt::Machine cost_of(int replicas, std::uint32_t members, std::uint32_t warmup) {
  simt::machine() = {};
  run_tasks(
      {}, replica_tasks(problem_of(Coloring{3}, Children{4}), replicas, members, {warmup}, Key()));
  return simt::machine();
}

TEST_F(Harness, ABatchCostsOneLaunchAStepAndNeverLeavesTheDeviceIdle) {
  const simt::Machine few = cost_of(1, 32768, 1);
  const simt::Machine many = cost_of(4, 32768, 11);
  EXPECT_EQ(many.launches - few.launches, 10);
  EXPECT_EQ(many.synchronizations, few.synchronizations);
  EXPECT_LT(many.peak_bytes, 1.1 * 4 * 2 * 32768 * 3 * sizeof(float));
}

TEST_F(Harness, ASmallPopulationTakesManyStepsInALaunch) {
  // Stretches grow for as long as they are short, and each is one launch.
  const Task task =
      make_task(toy_problem(toys::Toy::quorum, 2, 0, {Children{3}}), 256, {200}, Key());
  const std::array jobs{&task.job};
  long stretches = 0;
  kernels::run_on_cuda(jobs, 0, [&] { return ++stretches < 0; });
  EXPECT_EQ(simt::machine().launches, 2 + stretches);
  EXPECT_LT(stretches, 200);
}

TEST_F(Harness, JobsOfDifferentRulesOverlap) {
  const std::vector tasks{make_task(problem_of(Coloring{3}, Children{4}), 16384, {7}, Key()),
                          make_task(problem_of(Nae{3}, Poisson{2}), 16384, {11}, Key())};
  run_tasks({}, tasks);
  EXPECT_GE(simt::machine().stream_switches, 8);
}

TEST_F(Harness, WavesReuseThePoolAndARunGivesItBack) {
  const auto growths = [](int replicas) {
    simt::machine() = {};
    run_tasks({.memory = 60'000},
              replica_tasks(problem_of(Coloring{3}, Children{4}), replicas, 2048, {}, Key()));
    EXPECT_EQ(simt::machine().pooled_bytes, 0U);
    return simt::machine().pool_growths;
  };
  EXPECT_EQ(growths(5), growths(1));
}

TEST_F(Harness, AKernelMustAskForMoreSharedMemory) {
  void (*kernel)(Span) = [](Span out) { out[0] = cuda::block_memory[8191] = 1; };
  EXPECT_THROW(run(kernel, 1, 64 << 10), cuda::Failure);
  EXPECT_THROW(cuda::allow_shared_memory(kernel, (64 << 10) + 1), cuda::Failure);
  cuda::allow_shared_memory(kernel, 64 << 10);
  EXPECT_EQ(run(kernel, 1, 64 << 10)[0], 1);
}

}  // namespace
}  // namespace cavity::test
