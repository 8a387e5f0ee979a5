// Matrices and kernels as users save them.
#include "tests/support/channels.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

class ChannelFile : public testing::Test {
 protected:
  [[nodiscard]] Matrix matrix(const std::string& text) const {
    return read_matrix(folder_.write("m.txt", text));
  }
  [[nodiscard]] std::vector<Kernel> kernels(const std::string& text) const {
    return read_kernels(folder_.write("k.toml", text));
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(ChannelFile, EveryUsualFormGivesTheSameMatrix) {
  const Matrix clean{{0.9, 0.1}, {0.25, 0.75}};
  for (const char* text :
       {"0.9 0.1\n0.25 0.75",
        "# channel [by row]\n9.000000000000000222e-01 1.000000000000000056e-01\n2.5e-01 7.5e-01\n",
        "0.9\t0.1\r\n\r\n0.25\t0.75\r\n",
        "\xEF\xBB\xBFMy channel, 2 states\nto A,to B\n0.9,0.1,,\n0.25,0.75,,\n,,,\n",
        "0,9;0,1\n0,25;0,75\n",
        "\"0,9\",\"0,1\"\n\"0,25\",\"0,75\"\n",
        "90%,10%\n25%,75%\n",
        "9//10\t1//10\n1/4\t3/4\n",
        ",0,1\n0,0.9,0.1\n1,0.25,0.75\n",
        "1,2\n0.9,0.1\n0.25,0.75\n",
        "from,state 0,state 1\nstate 0,0.9,0.1\nstate 1,0.25,0.75\n",
        "from\\to,On,Off,Total\nlight on,0.9,0.1,1\nlight off,0.25,0.75,1\nSum,1.15,0.85,2\n",
        ",B,A\nA,0.1,0.9\nB,0.75,0.25\n",
        "next,b,a\nprev,,\na,0.1,0.9\nb,0.75,0.25\n",
        ",aa,Aa\nAa,0.1,0.9\naa,0.75,0.25\n",
        ",not on,on\non,0.1,0.9\nnot on,0.75,0.25\n",
        ",1,-1\n-1,0.1,0.9\n1,0.75,0.25\n",
        "[[0.9  0.1 ]\n [0.25 0.75]]\n",
        "array([[0.9 , 0.1 ],\n       [0.25, 0.75]])",
        "[[0.9, 0.1], [0.25, 0.75]]",
        "[0.9 0.1; 0.25 0.75]\n",
        "2×2 Matrix{Float64}:\n 0.9   0.1\n 0.25  0.75\n"}) {
    EXPECT_EQ(matrix(text), clean) << text;
  }
  // Rows that look like a numbering are rows, if the matrix is square with them.
  EXPECT_EQ(matrix("0,1\n1,0\n"), (Matrix{{0, 1}, {1, 0}}));
}

TEST_F(ChannelFile, RoundedRowsAreNormalized) {
  for (const char* text :
       {"0.33 0.33 0.33\n0 0.5 0.5\n1 0 0", "0.3333 0.3333 0.3333\n0 1 0\n0 0 1"}) {
    EXPECT_DOUBLE_EQ(matrix(text)[0][1], 1.0 / 3);
  }
}

TEST_F(ChannelFile, AMistakeGetsItsLineAndItsCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"# title\n0.9 0.1\n1.2 -0.2\n", "line 3: the entry -0.2 is negative"},
           {"0.5 0.5\n0.2 0.3 0.5\n1 0 0\n", "line 1: the row has 2 entries, where others have 3"},
           {"0.9,0.1\n\n0.3,0.6,0.1\n", "line 3: the row has 3 entries"},
           {"0.9 0.3\n0.1 0.7\n", "line 1: the row sums to 1.2, but every column sums to 1"},
           {"0.9 0.11\n0.1 0.89\n", "transposed"},
           {"0.9 0.1\n0.3 0.6\n", "line 2: the row sums to 0.9; it must sum to 1"},
           {"0.9 0.1\nNaN 0.6\n", "line 2: 'NaN' is not a finite number"},
           {"0.9 0.1\n1.1 −0.1\n", "line 2: the entry -0.1 is negative"},
           {"0.9 0.1\n0.4 NA\n", "line 2: 'NA' is not"},
           {"0.5 0.2 0.3\n0.1 0.1 0.8\n", "must be square"},
           {"", "a row per state"}}) {
    const std::string& contents = text;
    EXPECT_TRUE(mentions(message_of<InputError>([&] { return matrix(contents); }), message));
  }
}

TEST_F(ChannelFile, KernelsMayBeFlatOrNested) {
  const std::vector<Kernel> found = kernels(
      "title = 'two kinds'\r\n[[Kernel]]\r\nWeight = 0.25\r\nrows = [[1, 0], [0.5, 0.5]]\r\n"
      "[[Kernel]]\nweight = 0.75 # a factor\nrows = [[[0, 0.25], [0.25, 0.5]], [0.5, 0.25, 0.25, "
      "0]]\n");
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].weight, 0.25);
  EXPECT_EQ(found[1].rows, (Matrix{{0, 0.25, 0.25, 0.5}, {0.5, 0.25, 0.25, 0}}));
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"[[kernel]]\nrows = [[1, 0],\n [0.5, 0.6]]", "line 3: the row sums to 1.1"},
           {"[[kernel]]\nrows = [[1, 0, 0], [0, 0, 1]]", "2 entries for one child, 4 for two"},
           {"[[kernel]]\nwieght = 1\nrows = [[1, 0], [0, 1]]", "line 2: a kernel has a weight"},
           {"[[kernel]]\nrows = [[1, 0], [0, 1]\n", "this is not TOML"},
           {"[[.kernel]]", "this is not TOML"},
           {"# \xE9\nn\xD0\xA0 = 1", "line 2: this is not TOML"},
           {"rows = 1", "'rows' is not a [[kernel]]"}}) {
    const std::string& contents = text;
    EXPECT_TRUE(mentions(message_of<InputError>([&] { return kernels(contents); }), message));
  }
}

TEST(ChannelTables, RefuseWhatHasNoMeaningOrIsTooLarge) {
  std::mt19937_64 random(1);
  const auto refusal = [](const auto& typed) {
    return message_of<InputError>([&] { return Model(typed); });
  };
  const Matrix flip = potts_matrix(2, 0.1);
  EXPECT_TRUE(mentions(refusal(Channel{.matrix = {{1, 0}, {0.5, 0.5}}}), "reducible"));
  EXPECT_TRUE(mentions(refusal(Channel{.matrix = {{1, 0}, {0.5, 0.5}}, .priors = {0.5, 0.5}}),
                       "reducible"));
  EXPECT_TRUE(
      mentions(refusal(Channel{.matrix = flip, .priors = {0.5, 0.4}}), "`priors` sum to 0.9"));
  EXPECT_TRUE(
      mentions(refusal(Channel{.kernels = {{0.5, flip}, {0.4, flip}}}), "weights sum to 0.9"));
  EXPECT_TRUE(
      mentions(refusal(Channel{.kernels = {{1, random_rows(25, 2, random)}}}), "24 states"));
  EXPECT_TRUE(mentions(refusal(BlockModel{.affinity = {{5, 1}, {2, 4}}}), "symmetric"));
  EXPECT_TRUE(mentions(refusal(BlockModel{.affinity = {{5, 1}, {1, 5}}, .priors = {0.25, 0.75}}),
                       "mean degrees 2, 4"));
}

}  // namespace
}  // namespace cavity::test
