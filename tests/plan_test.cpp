// Who reads whom in one step, and with how many inputs.
#include "kernels/population/plan.hpp"

#include <set>

#include "host/numerics/statistics.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/lanes/several.hpp"
#include "kernels/population/layout.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

using kernels::tile_size;

/// A population without members, planned for its first step.
class Planned {
 public:
  Planned(std::uint32_t members, const Ensemble& ensemble, int q = 3)
      : job_(make_task(problem_of(Coloring{q}, ensemble), members, {}, Key(members)).job),
        layout_(job_),
        head_(kernels::cpu::allocate(layout_.head_bytes())),
        body_(kernels::cpu::allocate(layout_.body_bytes())) {
    std::fill_n(head_.get(), layout_.head_bytes(), std::byte{0});
    layout_.write_head(head_.get());
    p = layout_.place(head_.get(), body_.get());
    job_.rule.compiled->cpu[0]->advance(p, 0, nullptr);
  }

  /// The old member that a new one reads. Inputs −2 and −1 are the neighbors.
  [[nodiscard]] std::uint32_t input_of(std::uint32_t member, int input) const {
    const int slot = p.geometry.first_slot + input;
    const auto [shift, flip] = p.plan.slots[slot];
    const std::uint32_t size = p.geometry.chunk_size();
    const std::uint32_t place = ((member ^ flip) + shift) % size;
    return kernels::source_of(p, member / size, slot >> p.geometry.window_bits, place / tile_size) *
               tile_size +
           place % tile_size;
  }

  /// The inputs of a member as it is computed, before the bands are mixed.
  [[nodiscard]] int degree_of(std::uint32_t member) const {
    constexpr int band_tiles = 4;
    const auto tile = static_cast<int>(member / tile_size % p.geometry.tiles);
    const kernels::Band band =
        kernels::band_of(p, member / p.geometry.chunk_size(), tile / band_tiles, band_tiles);
    using Lane = kernels::Several<std::int32_t, 1>;
    const int rank = kernels::rank_in_band<band_tiles, Lane>(band, tile, member % tile_size)[0];
    return kernels::inputs_of(p.plan, band.first_rank + rank, band.fewest, band.most);
  }

  kernels::Population p{};

 private:
  kernels::Job job_;
  kernels::Layout layout_;
  kernels::cpu::Memory head_;
  kernels::cpu::Memory body_;
};

TEST(Plan, EachSlotReadsEveryMemberOnce) {
  for (const int q : {3, 10, 20, 64}) {
    for (const std::uint32_t members : {256U, 768U, 1024U, 1536U, 105U * 1024}) {
      const Planned planned(members, Children{20}, q);
      for (int input = -kernels::neighbors; input < 20; ++input) {
        std::vector<int> reads(members);
        for (std::uint32_t member = 0; member < members; ++member)
          ++reads.at(planned.input_of(member, input));
        ASSERT_EQ(std::ranges::count(reads, 1), members) << q << " " << input;
      }
    }
  }
}

TEST(Plan, ThirtyTwoInputsAreDistinctInAPopulationOfAnySize) {
  for (const std::uint32_t members : {256U, 512U, 4096U}) {
    const Planned planned(members, Children{30});
    for (std::uint32_t member = 0; member < members; ++member) {
      std::set<std::uint32_t> inputs;
      for (int input = -kernels::neighbors; input < 30; ++input)
        inputs.insert(planned.input_of(member, input));
      ASSERT_EQ(inputs.size(), 32U);
    }
  }
}

TEST(Plan, NoTwoMembersShareTwoInputsFromAWindow) {
  for (const std::uint32_t members : {1024U, 2048U, 3072U}) {
    const Planned planned(members, Children{16});
    std::vector<bool> siblings(std::size_t{members} * members);
    for (std::uint32_t member = 0; member < members; ++member) {
      for (int a = 0; a < 16; ++a) {
        for (int b = 0; b < a; ++b) {
          const std::uint32_t first = planned.input_of(member, a);
          const std::uint32_t second = planned.input_of(member, b);
          ASSERT_NE(first / tile_size, second / tile_size);
          const std::size_t pair =
              std::size_t{members} * std::min(first, second) + std::max(first, second);
          ASSERT_FALSE(siblings[pair]);
          siblings[pair] = true;
        }
      }
    }
  }
}

TEST(Plan, InputsStayInRangeInTheLargestPopulations) {
  for (const std::uint32_t members : {1U << 31, (1U << 31) - 256}) {
    Planned planned(1024, Children{40});
    kernels::Population& p = planned.p;
    p.members = members;
    p.geometry.tiles = members % 1024 == 0 ? 32 : 8;
    p.geometry.chunks = members / p.geometry.chunk_size();
    kernels::draw_windows(p, 0, 0, 3, kernels::OneThread());
    for (std::uint32_t tile = 0; tile < p.geometry.tiles; ++tile) {
      const std::uint64_t last = p.geometry.chunks - 1;
      EXPECT_EQ(kernels::source_of(p, last, 0, tile),
                (last * p.geometry.tiles + p.plan.sources[tile]) % (members / tile_size));
    }
  }
}

TEST(Plan, DegreesFollowThePoissonLaw) {
  for (const std::uint32_t members : {256U, 3072U, 1U << 16}) {
    for (const double mean : {0.3, 8.35, 100.0, 10'000.0}) {
      const Planned planned(members, Poisson{mean});
      std::vector<int> holders(kernels::poisson_ceiling(mean) + 1);
      for (std::uint32_t member = 0; member < members; ++member)
        ++holders.at(planned.degree_of(member));
      double expected = 0;
      int found = 0;
      for (int j = 0; j < std::ssize(holders); ++j) {
        expected += members * std::exp(j * std::log(mean) - mean - std::lgamma(j + 1));
        found += holders[j];
        ASSERT_NEAR(found, expected, 1.001) << members << " " << mean << " " << j;
      }
    }
  }
}

TEST(Plan, EachMixedTileSpansTheLaw) {
  for (const std::uint32_t members : {256U, 1024U, 5120U}) {
    // A quarter of the members each.
    const Planned planned(members, Offspring{{{1, 0.25}, {2, 0.25}, {3, 0.25}, {4, 0.25}}});
    for (std::uint32_t first = 0; first < members; first += tile_size) {
      int sum = 0;
      for (std::uint32_t lane = 0; lane < tile_size; ++lane) {
        const std::uint32_t flip =
            kernels::band_flip(planned.p, first / planned.p.geometry.chunk_size(), lane);
        sum += planned.degree_of((first + lane) ^ flip * 4 * tile_size);
      }
      EXPECT_EQ(sum, 80);
    }
  }
}

TEST(Plan, TheVarianceOfAMeanFallsWithThePopulation) {
  constexpr std::uint32_t generations = 800;
  for (const std::uint32_t members : {256U, 4096U, 131'072U}) {
    const Task task = make_task(toy_problem(toys::Toy::signs, 0, 0, {Children{2}}), members,
                                {0, generations, 1, 1}, Key());
    const kernels::Trace trace = run_tasks({.backend = Backend::cpu}, {task}).front();
    for (int column = kernels::column::order; column < trace.columns; ++column) {
      double variance = 0;
      for (std::size_t i = 0; i < generations; ++i)
        variance += members * std::pow(trace.at(i, column), 2) / generations;
      EXPECT_NEAR(variance, 1, 4 * std::sqrt(2.0 / generations)) << members << " " << column;
    }
  }
}

TEST(Plan, SiblingsAreAsIndependentAsDistinctMembers) {
  for (const int siblings : {2, 3, 4}) {
    for (const std::uint32_t members : {256U, 1024U, 8192U}) {
      // Half of the members are +1. Were whole tiles alike, the product of two would be −32/M.
      const Ensemble law = Offspring{{{siblings, 0.5}, {siblings + 1, 0.5}}};
      const auto tasks = replica_tasks(toy_problem(toys::Toy::siblings, siblings, 0, {law}), 16,
                                       members, {1, 1, 2048, 1}, Key());
      const Estimate found =
          replica_means(run_tasks({.backend = Backend::cpu}, tasks), 0, 1)[kernels::column::order];
      EXPECT_LT(std::abs(found.value), 2.0 / members + 4 * found.error)
          << siblings << " " << members;
      EXPECT_LT(found.error, 1.0 / members);
    }
  }
}

}  // namespace
}  // namespace cavity::test
