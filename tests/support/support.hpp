// What the test files share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <barrier>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "cavity/cavity.hpp"
#include "host/engine/tasks.hpp"
#include "host/io/text.hpp"
#include "host/models/description.hpp"
#include "host/models/parameters.hpp"
#include "tests/support/toys.hpp"

namespace cavity::test {

/// Each test program defines this: every backend, or `cuda` on the SIMT harness.
std::vector<Backend> backends_under_test();

/// Skips `cuda` where there is no GPU, unless CAVITY_REQUIRE_GPU is set.
class OnBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() != Backend::cuda || select_device({}).backend == Backend::cuda) return;
    ASSERT_EQ(std::getenv("CAVITY_REQUIRE_GPU"), nullptr) << devices().front().obstacle;
    GTEST_SKIP() << devices().front().obstacle;
  }
};

inline std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  return to_string(info.param);
}

/// Within four standard errors, the truth's own included. A wide error bar would agree with
/// anything, so it may be at most `largest_error`: by default 2% of the truth, or of 0.1.
inline testing::AssertionResult agrees(const std::optional<Estimate>& found, double truth,
                                       double truth_error = 0,
                                       std::optional<double> largest_error = {}) {
  if (!found) return testing::AssertionFailure() << "there is no estimate";
  if (found->error > largest_error.value_or(0.02 * std::max(std::abs(truth), 0.1)))
    return testing::AssertionFailure()
           << *found << " is too imprecise to be compared with " << truth;
  if (std::abs(found->value - truth) <= 4 * std::hypot(found->error, truth_error)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << *found << " is not " << truth;
}

/// An absent estimate has no error bar to speak of.
inline double error_of(const std::optional<Estimate>& estimate) {
  return estimate ? estimate->error : INFINITY;
}

inline Problem problem_of(const Model& model, const Ensemble& ensemble) {
  return make_problem({model, ensemble}, Root::offspring, 1);
}

inline Problem toy_problem(toys::Toy toy, int quorum, double chance,
                           const std::vector<Ensemble>& stages) {
  Problem problem{.rule = kernels::bind_rule(rules::toys{}, toys::ToyParameters{toy, quorum}),
                  .control = chance,
                  .facts = {.transmission = chance}};
  for (const Ensemble& stage : stages) problem.inputs.push_back(offspring_law(stage));
  return problem;
}

inline std::vector<kernels::Trace> run_tasks(const RunOptions& options,
                                             const std::vector<Task>& tasks) {
  std::vector<const Task*> batch;
  batch.reserve(tasks.size());
  for (const Task& task : tasks) batch.push_back(&task);
  Executor executor(options);
  return run_tasks(executor, batch);
}

/// The message of the exception that `call` throws.
template <class Exception, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << text << "' lacks '" << part << "'";
}

inline std::string contents(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

/// Runs `process` on so many threads, which stand for the processes of one machine.
inline void in_processes(int size, const std::function<void(const Cluster&)>& process) {
  std::barrier meeting(size);
  std::vector<std::string> parcels(size);
  std::vector<std::jthread> threads;
  for (int rank = 0; rank < size; ++rank) {
    const auto exchange = [&, rank](const std::string& own) {
      parcels[rank] = own;
      meeting.arrive_and_wait();
      std::vector<std::string> all = parcels;
      meeting.arrive_and_wait();
      return all;
    };
    threads.emplace_back(process, Cluster{rank, size, rank, size, exchange});
  }
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("no temporary folder");
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] std::string file(const std::string& name) const { return path_ + "/" + name; }
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(file(name), std::ios::binary) << text;
    return file(name);
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "cavity-XXXXXX";
};

}  // namespace cavity::test
