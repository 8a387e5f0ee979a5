// Nothing in a file is used or dropped in silence.
#include <fmt/ranges.h>
#include <zlib.h>

#include <set>

#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

class FileReading : public testing::Test {
 protected:
  Instance read(const std::string& name, const std::string& text, ReadOptions options = {}) {
    options.notice = notice;
    return read_instance(folder.write(name, text), options);
  }
  std::string refusal(const std::string& name, const std::string& text,
                      const ReadOptions& options = {}) {
    return message_of<InputError>([&] { read(name, text, options); });
  }
  /// The edges under their labels, as they were listed.
  static std::string edges_of(const Instance& instance) {
    const Graph& graph = *instance.graph();
    std::string text;
    for (std::size_t e = 0; e < graph.edges.size(); ++e) {
      text += fmt::format("{}-{}{} ", instance.labels[graph.edges[e][0]],
                          instance.labels[graph.edges[e][1]],
                          graph.weights.empty() ? "" : fmt::format(":{}", graph.weights[e]));
    }
    return text;
  }
  static double log_z(Instance instance) {
    return value(
        exact({"factors"}, {}, {.instance = std::make_shared<Instance>(std::move(instance))})
            .log_z);
  }

  TemporaryFolder folder;
  std::string said;
  Notice notice = [this](const std::string& line) { said = line; };
};

TEST_F(FileReading, ColumnsAreTakenByName) {
  for (const auto& [text, edges, told] : std::vector<std::array<std::string, 3>>{
           {"# source, target, time, weight\n0,1,2001,3\n1,2,2002,-1\n", "0-1:3 1-2:-1 ",
            "column 3 'time' is not used; weights from column 4 'weight'"},
           {"source,target,sign\n0,1,3\n1,2,-1\n", "0-1:3 1-2:-1 ", "column 3 'sign'"},
           {"Edge Weight\tSource ID\tTarget ID\n3\t0\t1\n-1\t1\t2\n", "0-1:3 1-2:-1 ", "column 1"},
           {"t,i,j\n20,0,1\n40,1,2\n", "0-1 1-2 ",
            "no weights; line 1 is a heading (t i j); column 1 't' is not used"},
           {"0 1 {'J': 3.0}\n1 2 {'year': 7, 'J': -1}\n", "0-1:3 1-2:-1 ",
            "weights from the key 'J'"},
           {"\tu\tv\n0\t5\t6\n1\t6\t7\n", "5-6 6-7 ", "column 1 is not used"},
           {"a b 0,5\nb c 1\n", "a-b:0.5 b-c:1 ", "a decimal mark"},
           {"% asym posweighted\n1 2 3 1700\n2 3 1 1800\n", "1-2:3 2-3:1 ", "column 4 'time'"},
           {"% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n", "r1-c1 r1-c2 r2-c1 ",
            "4 vertices, 3 edges"},
           {"node1,node2\nnode5,node7\nnode7,node9\n", "node5-node7 node7-node9 ", "a heading"},
           {"u,v,w\nu,v,1\nv,x,2\n", "u-v:1 v-x:2 ", "column 3 'w'"},
           {"0,1,2\na,b,3\nb,c,4\n", "a-b:3 b-c:4 ", "a heading"},
           {"# weight spin1 spin2\n2 0 1\n3 1 2\n", "0-1:2 1-2:3 ", "column 1 'weight'"},
           {"# columns: a b time\n1 2 1500\n2 3 1501\n", "1-2 2-3 ", "'time' is not used"},
           {"0 1 {'value': 9}\n1 2 {'weight': 3, 'more': {'weight': 5}}\n", "0-1:1 1-2:3 ",
            "'weight', or else 1"},
           {"1 2\n2 1\n2 2\n", "1-2 ", "1 self-loop dropped; 1 repeat merged"},
           {"%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 4\n3 1 0\n", "2-1:4 ",
            "a stored 0 is no edge"}}) {
    EXPECT_EQ(edges_of(read("g.txt", text)), edges) << text;
    EXPECT_TRUE(mentions(said, told));
  }
}

TEST_F(FileReading, ADoubtIsRefusedAndTheUserSettlesIt) {
  struct Case {
    std::string text;
    std::string listed;
    std::vector<std::string> columns;
    std::string edges;
  };
  for (const auto& [text, listed, columns, edges] : std::vector<Case>{
           {"source,target,cost\n1,2,5\n2,3,6\n",
            "3 'cost' (5)",
            {"source", "target", "cost"},
            "1-2:5 2-3:6 "},
           {"day,user,item\n9,1,2\n9,2,3\n", "1 'day' (9)", {"2", "3"}, "1-2 2-3 "},
           {"character,friend\nash,elm\nelm,oak\n",
            "2 (friend)",
            {"character", "friend"},
            "ash-elm elm-oak "},
           {"user,item\nuser1,item1\nuser2,item1\n",
            "1 (user)",
            {"user", "item"},
            "user1-item1 user2-item1 "},
           {"from,to\nthe,cat\ncat,to\n", "1 (from)", {"from", "to"}, "the-cat cat-to "},
           {"yew,fir\nash,elm\nelm,oak\n", "1 (yew)", {"1", "2"}, "yew-fir ash-elm elm-oak "},
           {"a\tb\t10-10-2016\nb\tc\t11-10-2016\n",
            "is it a date?\nIts columns are 1 (a), 2 (b), 3 (10-10-2016)",
            {"1", "2"},
            "a-b b-c "},
           {"1 2 2001 5\n2 3 2002 6\n", "4 (5)", {"1", "2", "4"}, "1-2:5 2-3:6 "},
           {"from to weight\n1 7 8 5\n2 8 9 6\n",
            "more cells than the header",
            {"2", "3", "4"},
            "7-8:5 8-9:6 "},
           {"1 2 {'cost': 5}\n2 3 {'cost': 6}\n",
            "'cost' the weight?",
            {"1", "2", "cost"},
            "1-2:5 2-3:6 "},
           {"# vartype=SPIN\n0 0 0.9\n0 1 5\n", "`fields`", {"1", "2", "3"}, "0-1:5 "}}) {
    EXPECT_TRUE(mentions(refusal("g.txt", text), listed));
    EXPECT_TRUE(mentions(refusal("g.txt", text), "`graph-columns`"));
    EXPECT_EQ(edges_of(read("g.txt", text, {.columns = columns})), edges);
  }
  for (const auto& columns :
       std::vector<std::vector<std::string>>{{"u", "x"}, {"1", "3"}, {"0", "1"}, {"u", "1"}, {"u"}})
    EXPECT_TRUE(
        mentions(refusal("g.csv", "u,v\n1,2\n", {.columns = columns}), "1 'u' (1), 2 'v' (2)"));
}

TEST_F(FileReading, OtherFormatsAreRefusedByName) {
  for (const auto& [name, text, cause] : std::vector<std::array<std::string, 3>>{
           {"g.txt", "1 ash\n2 elm\n#\n1 2\n", "TGF"},
           {"h.txt", "1 1 0 1\n0 1 1 1\n", "alist"},
           {"f.wcnf", "c soft\nh 1 2 0\n1 -1 0\n", "MaxSAT"},
           {"f.txt", "p wcnf 2 1 9\n9 1 2 0\n", "MaxSAT"},
           {"g.txt", "Creator \"igraph\"\nVersion 1\ngraph\n[\n", "GML"},
           {"g.graph", "4 6\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n", "METIS"},
           {"g.graph", "4 3\n2 3 4 1\n1\n1\n1\n", "METIS"},
           {"g.coo", "0 0 0.9\n0 1 5\n", "diagonal"},
           {"g.txt", "% sym dynamic\n1 2 1 5\n1 2 -1 6\n", "loses edges"},
           {"g.csv", "u,v\n1,2\n#N/A,3\n", "a comment or an edge"},
           {"g.csv", "source,target\na,b\nsource,target\nb,c\n", "line 3: the header comes again"},
           {"g.txt", "1 2\n2 3\n3 4\nTotal 3\n", "line 4: 'Total' is a name"},
           {"g.txt", "a b 2\nc d\nd e\n", "line 2: this edge has no weight"},
           {"g.txt", "1 2\n2 3 2\n3 4 3\n", "more cells than the first"},
           {"g.txt", "0 1 0\n0 0 1\n1 0 0\n", "adjacency matrix"},
           {"g.csv", "a,b,\"1,200\"\nb,c,2.5\n", "both commas and points"},
           {"g.col", "p edge 2 1\ne 1 2 3 4\n", "left over"}}) {
    EXPECT_TRUE(mentions(refusal(name, text), cause));
  }
}

/// A random graph, saved in every way at random, is read as it is or refused.
TEST_F(FileReading, NoWayOfSavingAListChangesIt) {
  Random random{Key(1)};
  const auto any = [&](std::vector<std::string> choices) {
    return choices[random.below(choices.size())];
  };
  const std::vector<std::string> trees{"ash", "elm", "fir", "oak", "yew", "lime", "teak", "palm"};
  int read_rightly = 0;
  constexpr int trials = 1000;
  for (int trial = 0; trial < trials; ++trial) {
    const std::string form =
        any({"{0}", "{0}0", "n{0}", "{1}", "Room {0}", "{1} grove", "{1}, {0}"});
    const std::string between = any({" ", "\t", ",", ";", "|", ", "});
    const std::string end = any({"\n", "\r\n", "\r"});
    const bool weighted = random.below(2) == 0;
    const bool quote_all = random.below(4) == 0;
    const auto line = [&](std::vector<std::string> cells) {
      cells.resize(weighted ? 3 : 2);
      for (std::string& cell : cells) {
        if (quote_all || cell.find(between[0]) != std::string::npos ||
            cell.find(',') != std::string::npos)
          cell = fmt::format("\"{}\"", cell);
      }
      return fmt::format("{}{}", fmt::join(cells, between), end);
    };
    std::string text = any({"", "", "Friends" + end, "# a comment" + end,
                            fmt::format("Saved on 2024-05-06 by the lab{0}{0}", end)});
    const std::string header = any({"", "", "source target weight", "i j J", "V1 V2 V3", "x y z"});
    const std::vector<std::string_view> names = split(header, " ");
    if (!header.empty()) text += line({names.begin(), names.end()});
    std::string truth;
    for (std::size_t v = 1; v < trees.size(); ++v) {
      const auto label = [&](std::size_t i) {
        return fmt::format(fmt::runtime(form), i + 1, trees[i]);
      };
      const std::vector cells{label(random.below(v)), label(v), any({"1", "-0.5", "2.25"})};
      text += line(cells);
      truth += cells[0] + "-" + cells[1] + (weighted ? ":" + cells[2] : "") + " ";
    }
    try {
      EXPECT_EQ(edges_of(read("g.txt", text)), truth) << text;
      ++read_rightly;
    } catch (const InputError& error) {
      // Only unknown names, and a first line that may be Gset's, leave a doubt.
      EXPECT_TRUE(header == "x y z" || header.empty()) << text << error.what();
    }
  }
  EXPECT_GT(read_rightly, 0.8 * trials);
}

TEST_F(FileReading, LabelsStayText) {
  for (const char* twin :
       {"Ren\u00E9\u00A0 Lee", "ren\u00E9 lee", "Rene\u0301 Lee", "Ren\u00E9 Lee."}) {
    read("g.csv", fmt::format("from,to\nRen\u00E9 Lee,Bo\n{},Bo\n", twin));
    EXPECT_TRUE(mentions(said, "look alike"));
  }
  const Instance broken = read("g.csv", "source,target\n\"a\n\n# b\",c\n\"\t=1+1\",\" @x\"\n");
  EXPECT_EQ(edges_of(broken), "a\n\n# b-c \t=1+1- @x ");
  EXPECT_FALSE(mentions(said, "look alike"));
  for (const char* name : {"again.csv", "again.txt"}) {
    write_instance(folder.file(name), broken);
    EXPECT_TRUE(mentions(contents(folder.file(name)), "\"'\t=1+1\""));
    EXPECT_TRUE(mentions(contents(folder.file(name)), "' @x"));
    EXPECT_EQ(edges_of(read_instance(folder.file(name))), edges_of(broken));
  }
  EXPECT_THROW(write_instance(folder.file("g.col"), broken), InputError);
}

TEST_F(FileReading, GzipIsUnpacked) {
  const std::string file = folder.file("g.gset.gz");
  gzFile out = gzopen(file.c_str(), "wb");
  gzprintf(out, "5001 5000\n");
  for (int v = 1; v <= 5000; ++v) gzprintf(out, "%d %d\n", v, v + 1);
  gzclose(out);
  EXPECT_EQ(read_instance(file).graph()->edges.size(), 5000);
  const std::string packed = contents(file);
  EXPECT_TRUE(mentions(refusal("g.gz", packed.substr(0, packed.size() - 9)), "cut short"));
}

TEST_F(FileReading, ASkewMatrixIsTheSameAsItsEntriesInFull) {
  const std::string banner = "%%MatrixMarket matrix coordinate real ";
  for (const bool multigraph : {false, true}) {
    const Instance skew =
        read("a.mtx", banner + "skew-symmetric\n2 2 1\n2 1 3\n", {.multigraph = multigraph});
    const Instance full =
        read("b.mtx", banner + "general\n2 2 2\n2 1 3\n1 2 -3\n", {.multigraph = multigraph});
    EXPECT_EQ(edges_of(skew), edges_of(full));
    EXPECT_EQ(skew.listing.conflicts, multigraph ? 0 : 1);
  }
}

TEST_F(FileReading, CommentsThatChangeAFormulaAreHonoredOrRefused) {
  const std::string formula = "p cnf 2 1\n1 2 0\n";
  // All but x1 = x2 = 0, whose weight is 3/4 × 1.
  EXPECT_NEAR(log_z(read("f", formula + "c p weight 1 1/4 0\nc p weight -1 0.75 0\n")),
              std::log(2 - 0.75), 1e-12);
  EXPECT_NEAR(log_z(read("f", "c ind 2 0\nc ind 1 0\nc index 1\n" + formula)), std::log(3), 1e-12);
  for (const auto& [comment, cause] : {std::pair{"c p show 1 0\n", "line 1: a projection"},
                                       {"c ind 2 0\n", "a projection"},
                                       {"c p weight 1 0.2 0\n", "both 1 and -1"},
                                       {"c weights 0.2 0.8 1 1\n", "c p weight"}})
    EXPECT_TRUE(mentions(refusal("f", comment + formula), cause));
}

TEST_F(FileReading, TablesAndCodesInAnotherOrderAreRefused) {
  const std::string network = "BAYES 2 2 2 2 1 0 2 0 1 2 0.5 0.5 4 ";
  EXPECT_NEAR(log_z(read("m.uai", network + "0.9 0.1 0.6 0.4")), 0, 1e-12);
  EXPECT_TRUE(mentions(refusal("m.uai", network + "0.9 0.6 0.1 0.4"), "sum to more than 1"));
  const Instance model = read("m.uai", network + "1 0 0 1");
  EXPECT_TRUE(mentions(
      message_of<InputError>([&] { read_evidence(folder.write("e", "2\n1 0 1\n0\n"), model); }),
      "2 samples"));
  EXPECT_EQ(read_evidence(folder.write("e", "2\n1 0\n0 1\n"), model), (std::vector{1, 0}));
  const std::string code = "1 3\n3 1\n3\n1 1 1\n1 2 3\n1\n1\n1\n";
  EXPECT_TRUE(mentions(refusal("h.alist", code), "`file-format` alist-checks-first"));
  EXPECT_NEAR(log_z(read("h.alist", code, {.format = FileFormat::alist_checks_first})), std::log(4),
              1e-12);
  EXPECT_NEAR(log_z(read("h.alist", code, {.format = FileFormat::alist})), 0, 1e-12);
}

TEST_F(FileReading, AFirstRowOfValuesIsNoHeader) {
  const Instance numbered = read("g.txt", "0 1\n1 2\n");
  const Instance named = read("g.txt", "ash elm\nelm oak\n");
  const auto fault = [&](const Instance& graph, const char* text) {
    return message_of<InputError>([&] { read_truth(folder.write("t", text), graph); });
  };
  EXPECT_TRUE(mentions(fault(numbered, "2\n1\n0\n1\n"), "more values than the 3 vertices"));
  EXPECT_TRUE(mentions(fault(named, "red\nred\nblue\nred\n"), "more values"));
  EXPECT_TRUE(mentions(fault(named, "name,group\nAsh,north\nelm,north\n"),
                       "line 2: the instance has no vertex 'Ash'"));
  EXPECT_EQ(read_fields(folder.write("t", "h\n2\n1\n0\n"), numbered, notice),
            (std::vector{2.0, 1.0, 0.0}));
  EXPECT_TRUE(mentions(said, "line 1 is a heading (h); in order, from vertex 0"));
}

TEST_F(FileReading, AFileOfAllTheVerticesAddsTheIsolatedOnes) {
  const std::string all = folder.write("all", "0 1\n1 1\n2 0\n3 0\n4 1\n");
  const Instance graph = read("g.txt", "0 1\n1 3\n", {.vertex_files = {all}});
  EXPECT_EQ(edges_of(graph), "0-1 1-3 ");
  EXPECT_EQ(read_truth(all, graph), (std::vector{1, 1, 0, 0, 1}));
  // One that counts from 1, where the graph counts from 0, is still found out.
  const std::string shifted = folder.write("shifted", "1 1\n2 1\n3 0\n");
  EXPECT_THROW(read_truth(shifted, read("g.txt", "0 1\n1 2\n", {.vertex_files = {shifted}})),
               InputError);
}

TEST_F(FileReading, AMatrixFollowsItsLabelsWhereverTheyStand) {
  for (const char* text : {"high,low,from\n0.1,0.9,low\n0.75,0.25,high\n",
                           "high,low,from,note\n0.1,0.9,low,rare\n0.75,0.25,high,usual\n",
                           "to B,to A\nA,0.1,0.9\nB,0.75,0.25\n"}) {
    EXPECT_EQ(read_matrix(folder.write("m", text), notice), (Matrix{{0.9, 0.1}, {0.25, 0.75}}))
        << text;
    EXPECT_TRUE(mentions(said, "in the order of the rows' labels"));
  }
  for (const char* text : {"Weather: rain after sun\nsun 0.9 0.1\nrain 0.25 0.75\n",
                           "Table 2 of trial 1\n1 0.9 0.1\n2 0.25 0.75\n"})
    EXPECT_EQ(read_matrix(folder.write("m", text)), (Matrix{{0.9, 0.1}, {0.25, 0.75}})) << text;
}

}  // namespace
}  // namespace cavity::test
