// What a process may take of its machine.
#include "kernels/cpu/machine.hpp"

#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

class Machine : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root.file(name)).parent_path());
    std::ignore = root.write(name, text);
  }
  [[nodiscard]] double quota() const { return kernels::cpu::quota(root.file("")); }

  TemporaryFolder root;
};

TEST_F(Machine, TheQuotaIsTheTightestOfItsControlGroups) {
  EXPECT_EQ(quota(), INFINITY);
  write("proc/self/cgroup", "0::/jobs/job:7/step\n");
  write("sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000\n");
  EXPECT_EQ(quota(), INFINITY);
  write("sys/fs/cgroup/jobs/job:7/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(quota(), 2.5);
  // The first version, where a container sees its own group at the top.
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(quota(), INFINITY);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(quota(), 4);
}

TEST_F(Machine, ACardIsSeenWithoutItsDriver) {
  write("sys/bus/pci/devices/0/vendor", "0x10de\n");
  write("sys/bus/pci/devices/0/class", "0x060400\n");
  EXPECT_FALSE(kernels::cpu::has_nvidia_card(root.file("")));
  write("sys/bus/pci/devices/0/class", "0x030200\n");
  EXPECT_TRUE(kernels::cpu::has_nvidia_card(root.file("")));
}

TEST(Processes, DivideOnlyTheCoresThatTheyShare) {
  const auto threads_beside = [](const std::function<std::string(std::string)>& other) {
    const auto exchange = [&](const std::string& own) {
      return std::vector{own, own.empty() ? own : other(own)};
    };
    RunOptions options{.backend = Backend::cpu, .cluster = {.size = 2, .exchange = exchange}};
    share_machine(options);
    return Executor(options).threads();
  };
  const int alone = kernels::cpu::default_threads();
  const int cores = static_cast<int>(std::ranges::count(kernels::cpu::allowed_cores(), '1'));
  EXPECT_EQ(threads_beside([](const std::string& own) { return own; }),
            std::clamp(cores / 2, 1, alone));
  EXPECT_GE(threads_beside([](const std::string& own) { return "another " + own; }),
            std::min(cores, alone) - 1);
}

TEST(Processes, WithDifferentWorkAreRefused) {
  std::array<std::string, 2> messages;
  in_processes(2, [&](const Cluster& cluster) {
    messages.at(cluster.rank) = message_of<InputError>([&] {
      reconstruct(
          Potts{.q = 3, .eps = 0.1 + 0.1 * cluster.rank}, Children{2},
          {.depth = 2, .run = {.backend = Backend::cpu, .population = 256, .cluster = cluster}});
    });
  });
  for (const std::string& message : messages) EXPECT_TRUE(mentions(message, "different work"));
}

}  // namespace
}  // namespace cavity::test
