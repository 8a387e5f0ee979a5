// Checkpoints: what they keep, what they refuse, and the estimates of a run that is cut short.
#include <unistd.h>
#include <atomic>

#include "host/engine/ledger/saved.hpp"
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

namespace fs = std::filesystem;

class Checkpoints : public testing::Test {
 protected:
  [[nodiscard]] std::string refusal(const Checkpoint::Settings& settings = {}) const {
    return message_of<InputError>([&] { Checkpoint(kept, settings); });
  }
  [[nodiscard]] std::string contents(const std::string& name) const {
    return test::contents(kept / name);
  }

  TemporaryFolder folder;
  fs::path kept = folder.file("kept");
};

TEST_F(Checkpoints, DropARecordThatWasCutShortAtAnyByte) {
  Checkpoint(kept).add(1, "one");
  const std::size_t first = contents("journal.0").size();
  Checkpoint(kept).add(2, "a longer second");
  const std::string whole = contents("journal.0");
  for (std::size_t size = first; size < whole.size(); ++size) {
    write_bytes(kept / "journal.0", whole.substr(0, size));
    Checkpoint(kept).add(3, "");
    const Checkpoint again(kept);
    EXPECT_EQ(again.find(1), "one");
    EXPECT_FALSE(again.find(2));
    EXPECT_EQ(again.find(3), "");
  }
}

TEST_F(Checkpoints, LoseOnlyTheRecordsThatAPowerCutLeftZerosIn) {
  constexpr std::size_t count = 8;
  const std::string bytes(700, 'x');
  for (std::size_t key = 0; key < count; ++key) Checkpoint(kept).add(key, bytes);
  const std::string whole = contents("journal.0");
  const std::size_t each = whole.size() / count;
  for (std::size_t first = 0; first < whole.size(); first += 13) {
    // To the end, and one block alone.
    for (const std::size_t last : {whole.size(), std::min(whole.size(), first + 512)}) {
      write_bytes(kept / "journal.0",
                  std::string(whole).replace(first, last - first, last - first, '\0'));
      Checkpoint(kept).add(count, "new");
      const Checkpoint again(kept);
      EXPECT_EQ(again.find(count), "new");
      const std::string zeroed =
          std::string(whole).replace(first, last - first, last - first, '\0');
      for (std::size_t key = 0; key < count; ++key) {
        const bool sound = zeroed.substr(key * each, each) == whole.substr(key * each, each);
        EXPECT_EQ(again.find(key), sound ? std::optional(bytes) : std::nullopt) << first;
      }
    }
  }
}

TEST_F(Checkpoints, KeepClearOfAClosedStream) {
  const int saved = dup(STDERR_FILENO);
  close(STDERR_FILENO);
  {
    Checkpoint open(kept);
    open.add(1, "one");
    EXPECT_LT(write(STDERR_FILENO, "a warning", 9), 0);
  }
  dup2(saved, STDERR_FILENO);
  close(saved);
  EXPECT_EQ(Checkpoint(kept).find(1), "one");
}

TEST_F(Checkpoints, SayOnceThatTheWorkOfOtherCodeIsDoneAgain) {
  const auto said = [&](const std::string& code, std::uint64_t digest) {
    std::string text;
    Checkpoint checkpoint(kept);
    for (int batch = 0; batch < 2; ++batch)
      checkpoint.claim(code, digest, [&](const std::string& line) { text += line; });
    checkpoint.add(digest, "work");
    return text;
  };
  EXPECT_EQ(said("cavity", 1), "");
  EXPECT_EQ(said("cavity", 1), "");
  EXPECT_EQ(said("a rule", 7), "");
  EXPECT_TRUE(
      said("a rule", 8).ends_with("another build of a rule, so its unfinished work is done again"));
  EXPECT_TRUE(mentions(said("cavity", 2), "another build of cavity"));
  EXPECT_EQ(said("cavity", 1), "");
}

TEST_F(Checkpoints, RefuseAChangeOfAnyByte) {
  const Checkpoint::Settings settings{{"--q", "a \"b\"\nc"}};
  Checkpoint(kept, settings).add(1, "one");
  for (const std::string name : {"journal.0", "manifest"}) {
    const std::string whole = contents(name);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      std::string damaged = whole;
      damaged[at] = static_cast<char>(damaged[at] ^ 0x40);
      write_bytes(kept / name, damaged);
      EXPECT_TRUE(mentions(refusal(settings), "damaged in " + name)) << at;
    }
    write_bytes(kept / name, whole);
  }
  EXPECT_EQ(Checkpoint(kept, settings).find(1), "one");
}

TEST_F(Checkpoints, RefuseWhatIsNotTheirs) {
  // Until there is work in it, any settings will do.
  EXPECT_FALSE(Checkpoint(kept, {{"--q", "1"}}).find(1));
  {
    Checkpoint open(kept, {{"--q", "3"}});
    open.add(1, "one");
    EXPECT_TRUE(mentions(refusal({{"--q", "3"}}), "in use"));
  }
  EXPECT_TRUE(mentions(refusal({{"--q", "4"}}), "--q was '3', and now is '4'"));
  write_bytes(kept / "manifest", "cavity checkpoint, format 2\n");
  EXPECT_TRUE(mentions(refusal(), "has format 2"));
  kept = folder.file("");
  EXPECT_TRUE(mentions(refusal(), "is no checkpoint"));
}

TEST_F(Checkpoints, AreMadeByProcessesThatStartAtOnce) {
  std::atomic<int> refusals = 0;
  in_processes(3, [&](const Cluster& cluster) {
    for (int trial = 0; trial < 200; ++trial) {
      try {
        Checkpoint(kept / std::to_string(trial), {}, cluster);
      } catch (const InputError&) {
        ++refusals;
      }
    }
  });
  EXPECT_EQ(refusals, 0);
}

TEST_F(Checkpoints, OfFormat1StillOpen) {
  using namespace std::string_literals;
  fs::create_directory(kept);
  write_bytes(kept / "manifest", "cavity checkpoint, format 1\n\"--q\" \"3\"\ncrc 82c35244\n");
  write_bytes(kept / "journal.4",
              "\x07\x00\x00\x00\x00\x00\x00\x00\x25\x00\x00\x00\x00\x00\x00\x00\x37\x85"
              "\xaa\x61\x28\x8d\x5c\x8a\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"
              "\x00\x00\x00\x00\x00\x00\xe0\x3f\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
              "\x00\x00\x00\x00\x00\x40\x01"s);
  const auto trace = decode<kernels::Trace>(Checkpoint(kept, {{"--q", "3"}}).find(7).value_or(""));
  EXPECT_EQ(trace.columns, 1);
  EXPECT_EQ(trace.records, std::vector{0.5});
  EXPECT_EQ(trace.seconds, 2);
  EXPECT_TRUE(trace.finished);
}

TEST_F(Checkpoints, AreSharedByCallsWithoutMixingThem) {
  const RunOptions run{.checkpoint = std::make_shared<Checkpoint>(kept)};
  for (const Root root : {Root::offspring, Root::vertex}) {
    EXPECT_EQ(reconstruct(Coloring{3}, Children{3}, {.depth = 2, .root = root, .run = run}).psi,
              reconstruct(Coloring{3}, Children{3}, {.depth = 2, .root = root}).psi);
  }
  const Ising model{.beta = 1, .field = 0.1};
  for (const double weight : {0.5, 2.0, 0.5}) {
    const InstanceOptions graph = on(Graph{2, {{0, 1}}, {weight}});
    const Inference found = belief_propagation(model, {}, {.on = graph, .run = run});
    EXPECT_LT(largest_difference(found.marginals, exact(model, {}, graph).marginals), 1e-9);
    EXPECT_EQ(found.instance, graph.instance);
  }
}

TEST_F(Checkpoints, KeepAPointThatIsGivenTwiceOnce) {
  const Point point{Coloring{3}, Children{6}};
  std::vector<std::size_t> sizes;
  for (const std::vector<Point>& points : {std::vector{point}, std::vector{point, point}}) {
    fs::remove_all(kept);
    ReconstructOptions options{.depth = 2, .run = {.population = 2048}};
    const Reconstruction plain = reconstruct(point.model, point.ensemble, options);
    options.run.checkpoint = std::make_shared<Checkpoint>(kept);
    for (const Reconstruction& one : reconstruct(points, options)) EXPECT_EQ(one.psi, plain.psi);
    sizes.push_back(contents("journal.0").size());
  }
  EXPECT_EQ(sizes.front(), sizes.back());
}

TEST(Cancelling, GivesTheBestEstimateSoFar) {
  std::atomic<bool> enough = false;
  const RunOptions run{.progress =
                           [&](const Progress& progress) {
                             enough = progress.estimate && progress.estimate->error < 1.5e-3;
                             EXPECT_LE(progress.share, 1);
                           },
                       .cancelled = [&] { return enough.load(); }};
  const Threshold found = find_threshold(Coloring{4}, Poisson{}, {.tolerance = 2e-5, .run = run});
  EXPECT_EQ(found.status, Status::interrupted);
  EXPECT_TRUE(agrees(found.threshold, 8.3475, 3e-4));
  EXPECT_LT(error_of(found.threshold), 1.5e-3);
}

TEST(Reproduce, ComparesWithThePrintedValues) {
  const std::vector<Comparison> found = reproduce("codes");
  ASSERT_EQ(found.size(), 6);
  for (const Comparison& one : found)
    EXPECT_LT(std::abs(one.errors_off().value_or(9)), 4) << one.series;
  EXPECT_NEAR(value(found.back().published), 0.8808, 1e-12);
  EXPECT_NEAR(error_of(found.back().published), 1e-4, 1e-12);
  EXPECT_TRUE(mentions(message_of<InputError>([] { reproduce("table3"); }), "table1, table2"));
}

}  // namespace
}  // namespace cavity::test
