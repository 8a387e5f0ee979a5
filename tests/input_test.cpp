// Scans, degree laws and the way that numbers are shown.
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

TEST(Scan, ReadsListsAndRanges) {
  using Numbers = std::vector<double>;
  EXPECT_EQ(parse_scan("5, 7,1e1", "`q`"), (Numbers{5, 7, 10}));
  EXPECT_EQ(parse_scan("2:4,9", "`q`"), (Numbers{2, 3, 4, 9}));
  EXPECT_EQ(parse_scan("4:2", "`q`"), (Numbers{4, 3, 2}));
  EXPECT_EQ(parse_scan("0.20:0.24:9", "`eps`"),
            (Numbers{0.2, 0.205, 0.21, 0.215, 0.22, 0.225, 0.23, 0.235, 0.24}));
  for (const char* bad :
       {"", "nan", "inf", "1,", "0.1:0.2", "1:2:1", "1:2:2.5", "1:2:3:4", "0:1e9", "x"}) {
    EXPECT_TRUE(mentions(message_of<InputError>([&] { parse_scan(bad, "`eps`"); }), "`eps`"))
        << bad;
  }
}

TEST(DegreeLaw, OffspringFollowTheSizeBiasedLaw) {
  const kernels::Inputs law = offspring_law(Degrees{parse_degree_law("0:0.2,2:0.4,3:0.4", "")});
  EXPECT_DOUBLE_EQ(law.mean, 1.6);
  EXPECT_DOUBLE_EQ(law.graph_degree, 2);
  EXPECT_EQ(law.cumulative, (std::vector{0.0, 0.4}));
  EXPECT_DOUBLE_EQ(offspring_law(Offspring{{{1, 0.333}, {2, 0.333}, {3, 0.333}}}).mean, 2);
}

TEST(DegreeLaw, FilesReadTheSameHoweverTheyWereSaved) {
  const TemporaryFolder folder;
  for (const char* text :
       {"2 0.25\n3 0.75\n", "2,0.25\r\n3,0.75", "2:0.25\r3:0.75\r", "2, 0.25\n3 , 0.75\n",
        "\uFEFF2\t0.25\n3\t0.75\n", "Degree;Probability\n2;0,25\n;\n3;0,75\n",
        "2024 survey of degrees\n\n# a comment\nk,p,\n2,0.25,\n3,0.75, # most\n,,\n",
        "\"k\",\"p\"\n\"2\",\"0,25\"\n\"3\",\"0,75\"\n", "2,25%\n3,75%\n",
        "P,Degree\n0.25,2\n0.75,3\n", ",k,note,p\n0,2,few,0.25\n1,3,most,0.75\n",
        "3.000000e+00 7.500000e-01\n2.000000e+00 2.500000e-01\n"}) {
    EXPECT_EQ(read_degree_law(folder.write("law", text)), (DegreeLaw{{2, 0.25}, {3, 0.75}}))
        << text;
  }
}

TEST(DegreeLaw, ABadFileGivesItsLineAndTheCause) {
  const TemporaryFolder folder;
  for (const auto& [text, cause] : {std::pair{"2 0.5\n3 half\n", "line 2: 'half'"},
                                    {"2 nan\n3 1\n", "line 1: 'nan'"},
                                    {"2 0.5\n\n-3 0.5\n", "line 3: a degree must be"},
                                    {"2.5 1\n", "line 1: a degree must be an integer"},
                                    {"2 0.5\n2 0.5\n", "line 2: degree 2 is listed twice"},
                                    {"2,0,5\n3,0,5\n", "line 1: a row needs 2 cells"},
                                    {"2 0.5\n3 0.4\n", "sum to 0.9"},
                                    {"20000 1\n", "from 0 to 10000"},
                                    {"degree,probability\n", "no row"}}) {
    const std::string file = folder.write("law", text);
    EXPECT_TRUE(mentions(message_of<InputError>([&] { read_degree_law(file); }), cause));
  }
}

TEST(Potts, BetaTemperatureAndEpsAgree) {
  const auto eps_of = [](const Potts& potts) { return problem_of(potts, Children{2}).control; };
  EXPECT_DOUBLE_EQ(eps_of({.q = 3, .beta = std::log(8)}), 0.2);
  EXPECT_DOUBLE_EQ(eps_of({.q = 3, .temperature = 1 / std::log(2), .antiferro = true}), 0.8);
  EXPECT_EQ(eps_of({.q = 3, .temperature = 0}), 0);
  EXPECT_EQ(eps_of({.q = 3, .temperature = 0, .antiferro = true}), 1);
}

TEST(Potts, TheLibraryChecksItsInputToo) {
  EXPECT_THROW(reconstruct(Potts{.q = 3, .eps = NAN}, Children{2}), InputError);
  EXPECT_THROW(reconstruct(Coloring{3}, Poisson{}), InputError);
  EXPECT_THROW(reconstruct(Coloring{3}, Degrees{{{2, NAN}}}), InputError);
  EXPECT_THROW(reconstruct(Model{"heisenberg"}, Children{2}), InputError);
}

TEST(Estimate, IsShownToItsError) {
  EXPECT_EQ(to_string(Estimate{0.990981, 3.2e-6}), "0.990981(3)");
  EXPECT_EQ(to_string(Estimate{0.990981, 1.2e-5}), "0.990981(12)");
  EXPECT_EQ(to_string(Estimate{8.3475, 9.7e-4}), "8.3475(10)");
  EXPECT_EQ(to_string(Estimate{882.6, 25}), "883(25)");
  EXPECT_EQ(to_string(Estimate{-1e-7, 3e-5}), "0.00000(3)");
  EXPECT_EQ(to_string(Estimate{9, 0}), "9");
}

}  // namespace
}  // namespace cavity::test
