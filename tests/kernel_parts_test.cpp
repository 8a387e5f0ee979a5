// The pieces that the kernels are built from.
#include <numeric>

#include "kernels/population/layout.hpp"
#include "kernels/population/slots.hpp"
#include "tests/support/support.hpp"

#if __has_include(<curand_philox4x32_x.h>)
#include <vector_types.h>
#define QUALIFIERS static inline
#include <curand_philox4x32_x.h>
#endif

namespace cavity::test {

std::vector<Backend> backends_under_test() {
  return {Backend::cpu, Backend::reference, Backend::cuda};
}

namespace {

using kernels::Words;

TEST(Philox, GivesThePublishedAnswers) {
  // The known-answer vectors of Random123.
  EXPECT_EQ(kernels::philox({0, 0, 0, 0}, 0),
            (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(kernels::philox({~0U, ~0U, ~0U, ~0U}, ~0ULL),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(kernels::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

#if __has_include(<curand_philox4x32_x.h>)
TEST(Philox, MatchesCurand) {
  Words c{1, 2, 3, 4};
  for (int i = 0; i < 1000; ++i) {
    const uint4 expected = curand_Philox4x32_10({c[0], c[1], c[2], c[3]}, {c[2], c[0]});
    c = kernels::philox(c, std::uint64_t{c[0]} << 32 | c[2]);
    ASSERT_EQ(c, (Words{expected.x, expected.y, expected.z, expected.w}));
  }
}
#endif

TEST(Lanes, LogarithmIsGoodToFloatPrecision) {
  for (int i = -6000; i <= 1000; ++i) {
    const float x = std::exp2(static_cast<float>(i) / 100);
    const double exact = std::log(static_cast<double>(x));
    ASSERT_NEAR(kernels::logarithm(x), exact, 3e-7 * std::abs(exact)) << x;
  }
}

TEST(Lanes, AWordAndItsSecondAreIndependentToAFewIn2To32) {
  for (const std::uint32_t first : {1000U, 70'001U, 3'000'000U}) {
    for (const std::uint32_t second : {50'000U, 123'456'789U, 1U << 31, 4'000'000'000U}) {
      int inside = 0;
      for (std::int32_t word = 0; word < static_cast<std::int32_t>(first); ++word)
        inside += static_cast<std::uint32_t>(kernels::second_word(word)) < second ? 1 : 0;
      EXPECT_NEAR(inside, first * (second * 0x1p-32), 5);
    }
  }
}

TEST(Lanes, RotatesByEveryAmount) {
  for (int n = 2; n <= 128; ++n) {
    for (int amount = 0; amount < 3 * n; ++amount) {
      std::array<float, 128> v{};
      std::iota(v.begin(), v.end(), 0.0F);
      kernels::rotate(v, n, amount, 3);
      for (int x = 0; x < n; ++x) ASSERT_EQ(v[x], (x + amount / 3) % n);
    }
  }
}

/// A population with only its slots, planned for one step.
struct Planned {
  std::vector<kernels::Slot> slots{11'000};
  kernels::Population p;

  Planned(std::uint32_t members, double poisson, std::uint32_t step)
      : p{.key = 7, .members = members, .stages = 1, .slots = slots.data()} {
    p.laws[0].poisson_mean = poisson;
    kernels::plan_degrees(p, step);
    for (int i = 0; i < p.slot_count; ++i)
      kernels::draw_slot(p, step, kernels::lane_words(p, step), i);
  }
};

TEST(Slots, ReadEveryMemberExactlyOnce) {
  for (const std::uint32_t chunks : {1U, 3U, 4U, 105U, 1024U, 1155U}) {
    const std::uint32_t members = chunks * kernels::chunk_size;
    const Planned planned(members, 2, chunks);
    for (int slot = 0; slot < planned.p.slot_count; ++slot) {
      std::vector<int> reads(members);
      for (std::uint32_t member = 0; member < members; member += kernels::tile_size) {
        const std::uint32_t first =
            kernels::first_input(planned.slots[slot], member, members, planned.p.run_bits());
        ASSERT_LT(first, members);
        for (std::uint32_t i = 0; i < kernels::tile_size; ++i) ++reads[(first + i) % members];
      }
      ASSERT_EQ(std::ranges::count(reads, 1), members) << chunks;
    }
  }
}

TEST(Slots, StayInRangeInTheLargestPopulations) {
  for (const std::uint32_t members : {1U << 31, (1U << 31) - 256}) {
    const Planned planned(members, 5, 0);
    for (int i = 0; i < planned.p.slot_count; ++i) {
      const kernels::Slot& slot = planned.slots[i];
      const std::uint64_t run = members / 256 - 1;
      EXPECT_EQ(kernels::first_input(slot, members - 32, members, 8),
                (slot.multiplier * run * 256 + 224 + slot.shift) % members);
    }
  }
}

TEST(Slots, DegreesFollowThePoissonLaw) {
  constexpr std::uint32_t members = 1U << 20;
  for (const double mean : {0.0, 0.3, 8.35, 100.0, 10'000.0}) {
    const Planned planned(members, mean, 0);
    double below = 0;
    for (int j = 0; j + kernels::neighbors < planned.p.slot_count; ++j) {
      below += std::exp(j * std::log(mean) - mean - std::lgamma(j + 1));
      ASSERT_NEAR(planned.slots[j + kernels::neighbors].first_rank, below * members, 1.001);
    }
    EXPECT_LE(planned.p.slot_count, kernels::neighbors + kernels::poisson_ceiling(mean));
  }
}

TEST(Slots, EachRankBelongsToOneMember) {
  for (const bool interleaved : {false, true}) {
    Planned planned(768, 2, 0);
    planned.p.laws[0].interleaved = interleaved;
    std::vector<int> holders(768);
    for (std::uint32_t member = 0; member < 768; ++member) {
      const kernels::Ranks ranks(planned.p, 0, member / 32);
      const std::uint32_t rank = ranks.of(member % 32);
      ASSERT_TRUE(ranks.lowest() <= rank && rank <= ranks.highest());
      ++holders.at(rank);
    }
    EXPECT_EQ(std::ranges::count(holders, 1), 768);
  }
}

TEST(Layout, IsWithinATenthOfTwoCopies) {
  for (const int q : {2, 5, 128}) {
    for (const std::uint32_t members : {16'384U, 100'000'000U}) {
      const Task task = make_task(problem_of(Coloring{q}, Poisson{9}), members, {}, Key());
      EXPECT_LT(kernels::Layout(task.job).total_bytes(), 1.1 * 2 * members * q * sizeof(float));
    }
  }
}

}  // namespace
}  // namespace cavity::test
