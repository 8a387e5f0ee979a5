#include "src/cluster.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "cavity/errors.hpp"

#ifdef CAVITY_MPI
#include <mpi.h>
#endif

namespace cavity::program {
namespace {

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : static_cast<int>(std::strtol(text, nullptr, 10));
}

/// As Open MPI's launcher, and MPICH's and Slurm's, announce it; 0 if none does.
int launched_size() { return std::max(number_in("OMPI_COMM_WORLD_SIZE"), number_in("PMI_SIZE")); }

/// Each process would otherwise do all the work, and write the same files.
void check_size(int size) {
  if (size >= std::max(launched_size(), number_in("PMIX_RANK") + 1)) return;
  throw InputError(
      "several processes were started, but this build has no MPI, or another one than the "
      "launcher's. "
      "Build with the MPI that mpirun belongs to");
}

}  // namespace

void refuse_lone_tasks(const Cluster& cluster) {
  // An mpirun within a Slurm job has the last word.
  const int tasks = number_in("SLURM_STEP_NUM_TASKS");
  if (launched_size() > 0 || cluster.size >= tasks) return;
  throw InputError(
      fmt::format("srun started {} tasks that cannot reach each other, so each would do all the "
                  "work. Give srun --mpi=pmix or "
                  "--mpi=pmi2, and build with an MPI that has it. If they are separate runs, unset "
                  "SLURM_STEP_NUM_TASKS",
                  tasks));
}

bool is_relayed() { return std::getenv("PMIX_RANK") != nullptr; }

void wait_for_relay() {
  int unread = 0;
  for (int tries = 0; tries < 1000 && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

#ifdef CAVITY_MPI
namespace {

using Seconds = std::chrono::duration<double>;

struct World {
  /// For failures, which may meet another process's exchange.
  MPI_Comm side = MPI_COMM_NULL;
  int rank = 0;
  int size = 1;
  bool split = false;  ///< some have failed, and some have not
} world;

/// MPI's own wait would spin on a core that another process needs.
bool wait_for(MPI_Request& request, double seconds = INFINITY) {
  const auto began = std::chrono::steady_clock::now();
  for (int done = 0;;) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    const Seconds waited = std::chrono::steady_clock::now() - began;
    if (done != 0 || waited.count() > seconds) return done != 0;
    std::this_thread::sleep_for(std::min(waited / 16, Seconds(1e-3)));
  }
}

std::vector<std::string> exchange(const std::string& own) {
  const std::int64_t length = std::ssize(own);
  std::vector<std::int64_t> lengths(world.size);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&length, 1, MPI_INT64_T, lengths.data(), 1, MPI_INT64_T, MPI_COMM_WORLD, &request);
  wait_for(request);
  if (std::reduce(lengths.begin(), lengths.end()) > INT_MAX)
    throw InputError(
        "processes cannot exchange more than 2 GB at once; write such files without MPI");
  const std::vector<int> counts(lengths.begin(), lengths.end());
  std::vector<int> starts(world.size);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::string all(starts.back() + counts.back(), 0);
  MPI_Allgatherv(own.data(), static_cast<int>(length), MPI_CHAR, all.data(), counts.data(),
                 starts.data(), MPI_CHAR, MPI_COMM_WORLD);
  std::vector<std::string> parcels;
  parcels.reserve(world.size);
  for (int rank = 0; rank < world.size; ++rank)
    parcels.push_back(all.substr(starts[rank], counts[rank]));
  return parcels;
}

}  // namespace

Cluster join_cluster() {
  // Starting MPI alone takes a good part of a second.
  if (launched_size() <= 1 && !is_relayed()) return {};
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.side);
  check_size(world.size);
  Cluster cluster{.rank = world.rank, .size = world.size, .exchange = exchange};
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &cluster.local_rank);
  MPI_Comm_size(machine, &cluster.local_size);
  MPI_Comm_free(&machine);
  return cluster;
}

bool reports_failure() {
  if (world.size == 1) return true;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(world.side, &request);
  world.split = !wait_for(request, 3);
  return world.split || world.rank == 0;
}

void leave_cluster(int status) {
  if (world.split) MPI_Abort(MPI_COMM_WORLD, status);
  if (world.side != MPI_COMM_NULL) MPI_Finalize();
}

#else

Cluster join_cluster() {
  check_size(1);
  return {};
}
bool reports_failure() { return true; }
void leave_cluster(int /*status*/) {}

#endif

}  // namespace cavity::program
