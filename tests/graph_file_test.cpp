// Graphs and factor graphs as other programs and people save them.
#include <fmt/format.h>

#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

class GraphFile : public testing::Test {
 protected:
  [[nodiscard]] Instance read(const std::string& name, const std::string& text) const {
    return read_instance(folder.write(name, text));
  }
  [[nodiscard]] Instance round_trip(const Instance& instance, const std::string& name) const {
    write_instance(folder.file(name), instance);
    return read_instance(folder.file(name));
  }

  /// The edges under their labels, in one order, and then the number of vertices.
  static std::string shown(const Instance& instance) {
    const Graph& graph = *instance.graph();
    std::vector<std::string> edges;
    for (std::size_t e = 0; e < graph.edges.size(); ++e) {
      const auto [a, b] =
          std::minmax({instance.labels[graph.edges[e][0]], instance.labels[graph.edges[e][1]]});
      edges.push_back(fmt::format(
          "{}-{}{} ", a, b, graph.weights.empty() ? "" : fmt::format(":{}", graph.weights[e])));
    }
    std::ranges::sort(edges);
    return std::accumulate(edges.begin(), edges.end(), std::string()) +
           std::to_string(graph.vertices);
  }

  static double log_z(Instance instance, const std::vector<int>& evidence = {}) {
    return value(
        exact({"factors"}, {},
              {.instance = std::make_shared<Instance>(std::move(instance)), .evidence = evidence})
            .log_z);
  }

  TemporaryFolder folder;
};

TEST_F(GraphFile, EveryUsualListGivesTheSameGraph) {
  for (const char* text :
       {"1 2\n2 3\n3 10", "# Nodes: 4\r\n# FromNodeId\tToNodeId\r\n1\t2\r\n2\t3\r\n\r\n3\t10\r\n",
        "source target\n1 2\n2 1\n2 3\n3 3\n10 3\n",
        "My small graph\n% sym\n1 2\n2 3 # a bridge\n3 10\n",
        "\xEF\xBB\xBFSource;Target\n1;2\n2;3\n;\n3;10\n", "\"1\",\"2\"\n\"2\",\"3\"\n3, 10\n",
        ",source,target,time\n0,1,2,77\n1,2,3,78\n2,3,10,79\n", ",u,v\n0,1,2\n1,2,3\n2,3,10\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,10\n", "\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 2 3\n\"3\" 3 10\n",
        "1 2 {}\n2 3 {'color': 'red'}\n3 10 {}\n",
        "1.0e+00 2.0e+00\n2.0e+00 3.0e+00\n3.0e+00 1.0e+01\n"}) {
    EXPECT_EQ(shown(read("g.txt", text)), "1-2 10-3 2-3 4") << text;
  }
  for (const char* text :
       {"1 2 3\n2 3 -0.5\n", "# Gset\n3 2\n# edges\n1 2 3\n2 3 -.5\n", "1;2;3\n2;3;-0,5\n",
        ",i,j,J\n0,1,2,3\n1,2,3,-0.5\n",
        "From,To,Type,Weight\n1,2,Undirected,3\n2,3,Undirected,-0.5\n",
        "1 2 {'weight': 3}\n2 3 {'a': 1, 'weight': np.float64(-0.5)}\n",
        "c\nc 12 34\np col 3 4\nn 1 9\ne 2 1 3\ne 1 2 3\ne 2 3 -0.5\ne 3 2 -0.5\n",
        "%%MatrixMarket matrix coordinate real general\n%%x\n3 3 4\n1 1 nan\n1 2 3\n2 1 3\n3 2 -.5",
        "%%matrixmarket MATRIX array real symmetric\n3 3\n7\n3\n0\n0\n-0.5\n1\n"}) {
    EXPECT_EQ(shown(read("g.txt", text)), "1-2:3 2-3:-0.5 3") << text;
  }
  for (const char* text : {"Ann Lee\tBo\nBo\t7\n", "person1,person2\nAnn Lee,Bo\nBo,7\n",
                           "Friends\nfrom,to\nAnn Lee,Bo\nBo,7\n", "\"Ann Lee\" Bo\n7 Bo\n"}) {
    EXPECT_EQ(shown(read("g.txt", text)), "7-Bo Ann Lee-Bo 3") << text;
  }
  EXPECT_EQ(shown(read("g", "%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 3\n")),
            "c1-r1 c3-r2 5");
  EXPECT_EQ(shown(read("g", "source a\nsource target\na b\n")), "a-b a-source source-target 4");
  EXPECT_EQ(shown(read("g", "source,target,1\na,target,2\n")), "a-target:2 source-target:1 3");
  EXPECT_EQ(shown(read("g", "from,to\nRoom #1,Room #2\nRoom #2,C\n")),
            "C-Room #2 Room #1-Room #2 3");
  EXPECT_EQ(shown(read("g", "1,2 # a, b\n2,3\n")), "1-2 2-3 3");
  EXPECT_EQ(shown(read("g", "1 2,3 4\n")), "1 2-3 4 2");
  EXPECT_EQ(shown(read("g", "from,to\n007,7\n7,8\n")), "007-7 7-8 3");
  EXPECT_EQ(shown(read("g", "node1 node2\nnode2 node3\n")), "node1-node2 node2-node3 3");
  EXPECT_EQ(shown(read("g", "(0, 0) (0, 1) {}\n")), "(0, 0)-(0, 1) 2");
}

TEST_F(GraphFile, WhatIsNoListOfEdgesIsNotReadAsOne) {
  for (const auto& [text, cause] :
       {std::pair{"0 1 1\n1 0 1\n1 1 0\n", "adjacency matrix"},
        {",0,1,2\n0,0,1,1\n1,1,0,1\n2,1,1,0\n", "adjacency matrix"},
        {"source,target\n#tag,b\nb,c\n", "line 2: this could be a comment or an edge"},
        {"source,target,weight\na,b,n/a\nb,c,1\n", "line 2: a weight cannot be"},
        {"graph [\n node [\n", "GML"}}) {
    EXPECT_TRUE(mentions(message_of<InputError>([&] { return read("g.csv", text); }), cause));
  }
}

TEST_F(GraphFile, LoopsAndRepeatsAreCountedAndConflictsAreNotUsed) {
  const std::string file = folder.write("g.txt", "1 2 1\n2 1 1\n2 2 5\n2 3 1\n3 2 4\n");
  const auto instance = std::make_shared<Instance>(read_instance(file));
  const auto [entries, self_loops, repeats, conflicts] = instance->listing;
  EXPECT_EQ((std::array{entries, self_loops, repeats, conflicts}),
            (std::array<std::int64_t, 4>{5, 1, 2, 1}));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { exact(Ising{.beta = 1}, {}, {instance}); }),
                       "two different weights"));
  EXPECT_NEAR(value(exact(Coloring{3}, {}, {instance}).log_z), std::log(12), 1e-12);
  EXPECT_EQ(read_instance(file, {.multigraph = true}).graph()->edges.size(), 5);
}

TEST_F(GraphFile, GraphsSurviveEveryFormat) {
  const Graph graph{5, {{0, 1}, {3, 1}, {0, 3}}, {0.1, -2, 1e-9}};
  for (const Labels& labels : {Labels{}, Labels{.numbers = {-4, 7, 90, 1000, 1001}},
                               Labels{.names = {"a b", "=x", "#5", "c,\"d\"e", "source"}}}) {
    const Instance instance{graph, labels};
    for (const char* name : {"g.txt", "g.csv", "g.gset", "g.col", "g.mtx"}) {
      EXPECT_EQ(shown(round_trip(instance, name)), shown(instance)) << name;
    }
  }
}

TEST_F(GraphFile, AnyLabelSurvivesEveryFormatInAnyPlace) {
  // The odd label comes first, or after the lines from which a list's form is told, or alone.
  Graph path{300};
  for (std::uint32_t v = 0; v < 298; ++v) path.edges.push_back({v, v + 1});
  for (const char* label :
       {"a", "05", "1.0", "(a", "{a", "\"a\"", " a ", "1 2", "a|b", "'=a", "target", "<?xml"}) {
    for (const std::size_t place : {0, 298, 299}) {
      Instance instance{path};
      for (std::size_t v = 0; v < path.vertices; ++v)
        instance.labels.names.push_back(v == place ? label : std::to_string(v));
      for (const char* name : {"g.txt", "g.csv", "g.gset", "g.col", "g.mtx"}) {
        if (name == std::string("g.gset"))
          std::get<Graph>(instance.structure).weights.assign(298, 2);
        EXPECT_EQ(shown(round_trip(instance, name)), shown(instance)) << name << ' ' << label;
      }
    }
  }
  EXPECT_EQ(shown(read("g.csv", "\"(a {\",\"b #\"\n")), "(a {-b # 2");
  EXPECT_EQ(shown(read("g.csv", "source,target\nsource,a\na,target\n")), "a-source a-target 3");
}

TEST_F(GraphFile, LabelsOfSeveralNumbersOrLinesSurviveAList) {
  const std::vector<std::string> names{"2 1", "5 79", "alone,\nin two lines"};
  write_instance(folder.file("g.edges"), {Graph{3, {{0, 1}}}, {.names = names}});
  EXPECT_EQ(read_instance(folder.file("g.edges")).labels.names, names);
}

TEST_F(GraphFile, FactorGraphsSurviveEveryFormatThatHoldsThem) {
  Random random{Key(1)};
  const Instance mixed{random_factors(12, false, random)};
  for (const char* name : {"f.uai", "f.fg"})
    EXPECT_NEAR(log_z(round_trip(mixed, name)), log_z(mixed), 1e-12) << name;
  for (const char* model : {"ksat", "nae", "xorsat"}) {
    const Instance formula =
        generate({{model, {{"arity", 3}}}, with(Alpha{0.8}, {{"n", 20}, {"planted", 1}})});
    for (const char* name : {"f.cnf", "f.uai", "f.fg"})
      EXPECT_NEAR(log_z(round_trip(formula, name)), log_z(formula), 1e-12) << name;
  }
  const Instance code = generate({Xorsat{6}, with(Degree{3}, {{"n", 24}, {"zero-sums", 1}})});
  EXPECT_NEAR(log_z(round_trip(code, "f.alist")), log_z(code), 1e-12);
  EXPECT_THROW(write_instance(folder.file("f.cnf"), mixed), InputError);
}

TEST_F(GraphFile, TheQuirksOfFormulasAndTables) {
  // x1 ∨ x2 across two lines, a clause that always holds, and SATLIB's trailer.
  EXPECT_NEAR(log_z(read("f", "c 12 0\np cnf 3  3\n 1\n2 0 3 -3 0\n-1 -1 0\n%\n0\n")), std::log(2),
              1e-12);
  // The XOR lines force x3, and the third is x2 ⊕ x2 ⊕ x3.
  EXPECT_NEAR(log_z(read("f", "p cnf 3 3\nx1 2 3 0\nx-1 0\nx 2 2 3 0\nc done"), {-1, 0, 1}), 0,
              1e-12);
  for (const char* text : {"# padded\n3 2\n2 2\n1 2 1\n2 2\n1 0\n2 1\n2 0\n1 2\n3 2\n",
                           "3 2\n2 2\n# degrees\n1 2 1\n2 2\n1\n1 2\n2\n1 2\n2 3"}) {
    EXPECT_NEAR(log_z(read("f.alist", text), {1, -1, 1}), 0, 1e-12);
  }
  // UAI's last variable changes fastest, and libDAI's first.
  const Instance uai =
      read("m.cnf.uai",
           "MARKOV\r\n3\r\n 2 3 1\r\n2\r\n2\t1 0\r\n1 2\r\n\r\n6\r\n1 2 3 4 5 6e0\r\n1 1\r\n");
  const Instance fg = read("m.fg", "# sparse\n1\n\n2\n4 9\n2 3\n2\n3 4\n0 1.5\n");
  for (const char* text : {"2 0 1 1 1", "1\n2\n1 1\n0 1\n"}) {
    EXPECT_NEAR(log_z(uai, read_evidence(folder.write("e", text), uai)), std::log(4), 1e-12);
  }
  EXPECT_NEAR(log_z(uai, read_evidence(folder.write("e", "0"), uai)), std::log(21), 1e-12);
  EXPECT_NEAR(log_z(fg, read_evidence(folder.write("e", "1 9 1"), fg)), std::log(4), 1e-12);
}

TEST_F(GraphFile, AMistakeGetsItsLine) {
  for (const auto& [name, text, message] : std::vector<std::array<std::string, 3>>{
           {"g.txt", "1 2\n2 3\n4", "line 3: an edge needs two vertices"},
           {"g.txt", "1 2 1\n2 3 x\n", "line 2: a weight cannot be 'x'"},
           {"g.txt", "1 2 1\n2 3\n", "line 2: this edge has no weight"},
           {"g.txt", "3 2\n1 2\n2 3\n", "line 1: this could be an edge, or"},
           {"g.txt", "3 3\n1 2 1\n2 3 1\n",
            "line 3: the file ends after 2 edges, and its header says 3"},
           {"g.txt", "# edges listed: 3\n1 2\n", "ends after 1 edges"},
           {"g.txt", "# edges listed: \n1 2\n", "line 1: the line ends before the number of edges"},
           {"g.txt", "title\n1\n", "line 2: an edge needs two vertices"},
           {"g.csv", "x,y,from,to\n1\n2\n3\n", "line 2: an edge needs two vertices"},
           {"g.csv", "a,b\n\"b,c\n", "line 2: a quote is not closed"},
           {"g.txt", "", "no edge"},
           {"g.col", "c label 1 a\nc label 2 a\np edge 2 0\n", "line 2: each vertex needs a label"},
           {"g.col", "c labels from 9223372036854775807\np edge 2 0\n", "line 1: the last label"},
           {"g.col", "p edge 1000000000000 1\ne 1 2\n",
            "line 1: the number of vertices must be from 1 to"},
           {"g.col", "p edge 3 2\ne 1 2\ne 2 4\n", "line 3: a vertex must be from 1 to 3, not 4"},
           {"g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2\n",
            "line 3: the file ends before the entry"},
           {"f.cnf", "p cnf 2 2\n1 2 0\n1 -2", "line 3: the file ends before the 0"},
           {"f.cnf", "p cnf 1000000000000 1\n1 0\n", "line 1"},
           {"f.alist", "2 1\n1 2\n1 0\n2\n1\n1 2\n", "line 6: check 1 does not have"},
           {"f.uai", "MARKOV\n1000000000000\n2\n",
            "line 2: the number of variables is 1000000000000"},
           {"f.uai", "MARKOV 1 2\n1 1 0\n2\n0.5 -1\n", "line 4: a weight cannot be -1"},
           {"f.uai", "MARKOV 1 2\n1 1 0\n2\n0.5\n", "line 4: the file ends before a weight"},
           {"f.fg", "1\n1\n0\n2\n1\n2 0.5\n", "line 6: an index must be from 0 to 1"}}) {
    const std::string file = folder.write(name, text);
    EXPECT_TRUE(mentions(message_of<InputError>([&] { read_instance(file); }), message));
  }
}

TEST_F(GraphFile, ValuesByVertex) {
  const Instance graph = read("g.txt", "b a\na c\n");
  for (const char* text :
       {"node,club\na,red\nc,red\nb,blue\n", "a 2\nb 1\nc 2\n", "club\nblue\nred\nred\n"}) {
    EXPECT_EQ(read_truth(folder.write("t", text), graph), (std::vector{0, 1, 1})) << text;
  }
  EXPECT_EQ(read_fields(folder.write("t", "vertex;field\nc;-0,5\n"), graph),
            (std::vector{0.0, 0.0, -0.5}));
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { read_truth(folder.write("t", "a 1\nd 2\n"), graph); }),
               "line 2: the instance has no vertex 'd'"));
}

}  // namespace
}  // namespace cavity::test
