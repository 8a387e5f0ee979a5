// The pieces that the kernels are built from.
#include <numeric>
#include <random>

#include "kernels/population/layout.hpp"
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

TEST(Lanes, ADivisorIsExactBelow2To30) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100'000; ++trial) {
    const auto unit = static_cast<std::int32_t>(2 + (random() >> (2 + trial % 30)));
    const auto divisor = kernels::Divisor::of(unit);
    const auto amount = static_cast<std::int32_t>(random() >> 2);
    for (const std::int32_t near : {amount, amount / unit * unit, (1 << 30) - 1}) {
      ASSERT_EQ(divisor.quotient(near), near / unit);
      ASSERT_EQ(divisor.quotient(std::max(near - 1, 0)), std::max(near - 1, 0) / unit);
    }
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
