// The `cavity` program, run as users run it.
#include <fmt/format.h>
#include <sys/wait.h>

#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

class Program : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  /// Runs the program that lies beside this one.
  [[nodiscard]] Outcome run(const std::string& arguments) const {
    const auto program = std::filesystem::canonical("/proc/self/exe").replace_filename("cavity");
    const std::string command =
        "cd '" + folder.file("") + "' && '" + program.string() + "' " + arguments + " >out 2>err";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(folder.file("out")),
            contents(folder.file("err"))};
  }

  TemporaryFolder folder;
};

TEST_F(Program, TheTableFitsATerminal) {
  unsetenv("COLUMNS");  // NOLINT(concurrency-mt-unsafe)
  const std::string one = "rs ising --degree 3 --field 0.1 --beta 0.3";
  for (const std::string& command : {one, one + ",0.4,0.7", one + ",0.4 --columns all"}) {
    const std::string table = run(command).out;
    for (const std::string_view line : split(table, "\n")) EXPECT_LE(line.size(), 80) << table;
    for (const char* column : {"free_entropy", "stability", "status", "ising"})
      EXPECT_NE(table.find(column), std::string::npos) << table;
    EXPECT_EQ(table.find("population") != std::string::npos, command.ends_with("all"));
  }
  EXPECT_TRUE(run(one).out.starts_with("model          ising\nbeta           0.3\n"));
  EXPECT_EQ(run(one + " --columns status,beta").out, "status  beta\nok      0.3\n");
  EXPECT_TRUE(run(one + " --columns energy --format csv").out.starts_with("energy,energy_err\n"));
  const Outcome slip = run(one + " --columns enrgy");
  EXPECT_EQ(slip.status, 2);
  EXPECT_NE(slip.out.find("energy"), std::string::npos);
}

TEST_F(Program, HelpListsOnlyWhatACommandTakes) {
  for (const auto& [command, taken, refused] : {std::array{"sample", "--fugacity", "ksat"},
                                                {"survey", "--arity", "--beta"},
                                                {"rs", "--medium", "--reveal"},
                                                {"reconstruct", "--reveal", "ldpc"}}) {
    const std::string help = run(std::string(command) + " --help").out;
    EXPECT_NE(help.find(taken), std::string::npos) << command;
    EXPECT_EQ(help.find(refused), std::string::npos) << command;
  }
}

TEST_F(Program, BadInputNamesTheOptionAndExitsWith2) {
  for (const auto& [arguments, named] : std::vector<std::pair<std::string, std::string>>{
           {"reconstruct potts --q 1 --children 2 --eps 0.1", "--q"},
           {"reconstruct potts --q 129 --children 2 --eps 0.1", "--q"},
           {"reconstruct potts --q 2.5 --children 2 --eps 0.1", "--q"},
           {"reconstruct potts --children 2 --eps 0.1", "--q"},
           {"reconstruct potts --q 3 --children 2 --eps 0.1,1.5", "--eps"},
           {"reconstruct potts --q 3 --children 2 --eps -0.1", "--eps"},
           {"reconstruct potts --q 3 --children 2 --eps nan", "--eps"},
           {"reconstruct potts --q 3 --children 2", "--eps"},
           {"reconstruct potts --q 3 --children 2 --eps 0.1 --beta 1", "--beta"},
           {"reconstruct potts --q 3 --children 2 --eps 0.1 --antiferro", "--antiferro"},
           {"reconstruct coloring --q 3 --children 2 --eps 0.1", "--eps"},
           {"reconstruct coloring --q 3 --children -2", "--children"},
           {"reconstruct coloring --q 3 --poisson -1", "--poisson"},
           {"reconstruct coloring --q 3 --degrees 2:0.5,3:0.4", "--degrees"},
           {"reconstruct coloring --q 3 --degrees 0:1", "--degrees"},
           {"reconstruct coloring --q 3 --offspring missing.txt", "--offspring"},
           {"reconstruct coloring --q 3 --children 2 --poisson 3", "--children and --poisson"},
           {"reconstruct coloring --q 3", "--poisson"},
           {"reconstruct ldpc --arity 6 --degree 3", "not to ldpc"},
           {"reconstruct ksat --arity 3 --alpha 4 --tilt 1", "--tilt"},
           {"reconstruct sbm --q 2 --cin 3 --cout 1 --noise 2", "--noise"},
           {"rs ising --beta 1 --poisson 3 --couplings glass", "--couplings"},
           {"rs ising --temperature 0 --poisson 3", "--beta"},
           {"rs ising --beta 1 --poisson 3 --reveal 0.1", "--reveal"},
           {"rs potts --q 3 --beta 2 --field -1 --degree 3", "--field"},
           {"rs ldpc --arity 6 --degree 3 --noise 0.1", "--medium"},
           {"rs ldpc --arity 6 --degree 3 --medium bsc --noise 0.6", "--noise"},
           {"sample ksat --alpha 3 --n 10", "potts, coloring, ising, hard-core"},
           {"sample ising --beta 1 --field 1 --grid 3 --global-flip", "--global-flip"},
           {"sample ising --beta 1 --grid 3 --start planted", "--truth"},
           {"sample ising --beta 1 --grid 3 --sweeps 3", "--sweeps"},
           {"sample ising --beta 1 --grid 3 --replicas 2", "--replicas"},
           {"sample ising --beta 1 --grid 99 --memory 0.001", "--memory"},
           {"sample ising --beta 1 --degree 3 --n 1000 --point-to-set 12", "--point-to-set"},
           {"peel --arity 3 --equations 100", "two of"},
           {"peel --arity 3 --equations 100 --alpha 0", "--alpha"},
           {"solve --arity 3 --variables 2 --equations 5", "--arity"},
           {"solve", "a file"},
           {"rs ising --beta 1 --degree 3 --plot a.pdf", ".svg or .png"},
           {"rs ising --beta 1 --degree 3 --max-time soon", "--max-time"},
           {"theory xorsat --arity 2", "--arity"},
           {"theory peeling --arity 3 --alpha 0.9 --theta 0.5", "--theta"},
           {"survey ising --beta 1 --poisson 3", "coloring, ksat, nae"},
           {"survey ksat --arity 3 --alpha 4 --beta 2", "--beta"},
           {"threshold ising --poisson 3 --field 1 --kind ferromagnetic", "--field"},
           {"threshold ksat --arity 3 --kind decoding", "ldpc"},
           {"threshold ldpc --arity 6 --poisson 3 --medium bec", "two checks"},
           {"theory curie-weiss --beta 1 --n 1e9", "--n"},
           {"theory canopy --beta 1 --degree 2", "--degree"},
           {"reconstruct coloring --q 3 --children 2 --depth 0", "--depth"},
           {"reconstruct coloring --q 3 --children 2 --threads 0", "--threads"},
           {"reconstruct coloring --q 3 --children 2 --seed -1", "--seed"},
           {"reconstruct coloring --q 3 --children 2 --population 1e12", "--population"},
           {"reconstruct coloring --q 3 --children 2 --format xml", "--format"},
           {"reconstruct coloring --q 3 --children 2 --output no/such/folder", "--output"},
           {"reconstruct coloring --q 3 --k 2", "--k"},
           {"reconstruct heisenberg --q 3", "potts, coloring"},
           {"reconstruct hard-core --fugacity 1e20 --poisson 3", "--fugacity"},
           {"reconstruct channel --children 2", "--matrix"},
           {"reconstruct channel --children 2 --matrix missing.csv", "--matrix: missing.csv"},
           {"reconstruct potts --q 2 --eps 0.1 --children 2 --priors 0.5,0.5", "--priors"},
           {"reconstruct sbm --q 2 --cin 1 --cout 2 --priors 0.3,0.7", "--affinity"},
           {"reconstruct sbm --q 2 --cin 0 --cout 0", "--cin"},
           {"reconstruct nae --alpha 2", "--arity"},
           {"reconstruct nae --arity 9 --alpha 2000", "--alpha"},
           {"reconstruct coloring --q 3 --children 2 --reveal 2", "--reveal"},
           {"reconstruct coloring --q 3 --children 2 --tilt 1e-7", "--tilt"},
           {"reconstruct coloring --q 3 --children 2 --enumerate", "--depth"},
           {"reconstruct potts --q 5 --eps 0.2 --children 9 --depth 9 --enumerate", "--depth 1"},
           {"reconstruct coloring --q 3 --children 2 --dump a --output a", "same file"},
           {"threshold coloring --q 5 --reveal 0.1 --kind condensation", "--reveal"},
           {"threshold hard-core --fugacity 30 --vary degree", "Scan --degree"},
           {"bp ising --degree 3 --n 10", "--beta"},
           {"bp ising --beta 1 --degree 3", "--n"},
           {"bp ising --beta 1 --degree 3 --n 9", "even"},
           {"bp ising --beta 1 --degree 30 --n 10", "--n"},
           {"bp ising --beta 1 --poisson 3 --n 1e12", "--n"},
           {"bp ising --beta 1 --grid 3 --n 9", "--grid"},
           {"bp ising --beta 1 --graph missing.txt", "--graph: missing.txt"},
           {"bp coloring --q 3 --grid 3 --tap", "--tap"},
           {"bp coloring --q 3 --grid 3 --start planted", "--truth"},
           {"bp coloring --q 3 --grid 3 --damping 1", "--damping"},
           {"bp coloring --q 3 --grid 3 --local 9 --local-marginals m", "no vertex '9'"},
           {"exact ising --beta 1 --degree 3 --n 1e5", "too wide"},
           {"graph generate --grid 3 --to g.cnf", "a graph is written"},
           {"reconstruct coloring --q 3 --poisson 3 --n 10", "--n"},
           {"bounds potts --q 3 --children 2 --reveal 0.1", "--reveal"},
           {"theory variational --q 3 --eps 0.9 --children 2 --mu 0.9", "--mu"},
           {"threshold potts --q 3 --children 2 --eps 0.1", "--eps"},
           {"threshold potts --q 3 --children 2 --tol 0", "--tol"},
           {"threshold potts --q 3 --children 2 --kind glass", "--kind"},
           {"threshold coloring --q 3 --children 2", "--vary"},
           {"threshold coloring --q 3 --vary eps", "--vary"}}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_TRUE(mentions(outcome.err, named)) << arguments;
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Program, WritesEachFormat) {
  const std::string command = "threshold potts --q 4 --offspring 3:0.5,5:0.5 --kind kesten-stigum";
  EXPECT_EQ(run(command + " --format csv").out,
            "model,q,offspring,kind,vary,threshold,threshold_err,transition,kesten_stigum,psi,"
            "psi_err,information,information_err,complexity,complexity_err,frozen,frozen_err,"
            "solution,in_equilibrium,searched_from,searched_to,status\n"
            "potts,4,\"3:0.5,5:0.5\",kesten-stigum,eps,0.375,0.0,,0.375,,,,,,,,,,,,,ok\n");
  const std::string json = run(command + " --format json --backend cpu --seed 5").out;
  for (const char* part : {R"("seed": 5)", R"("backend": "cpu")", R"("results": [)",
                           R"("threshold": 0.375)", R"("psi": null)", R"("psi_err": null)"}) {
    EXPECT_TRUE(mentions(json, part));
  }
  const Outcome table = run(command + " --backend cpu");
  EXPECT_EQ(table.status, 0);
  EXPECT_TRUE(mentions(table.out, "kesten-stigum  eps   0.375      0.375 "));
  EXPECT_TRUE(mentions(table.err, "backend cpu"));
  EXPECT_EQ(run(command + " --quiet").err, "");
}

TEST_F(Program, WritesFilesAndNeverReplacesOneUnasked) {
  const std::string law = folder.write("law.csv", "degree,probability\n3,1\n");
  const std::string command = "reconstruct coloring --q 3 --degrees " + law +
                              " --depth 3 --population 256 --output rows.csv --history depths.csv";
  ASSERT_EQ(run(command).status, 0);
  const std::string rows = contents(folder.file("rows.csv"));
  EXPECT_TRUE(mentions(rows, "model,q,degrees,psi,psi_err,information"));
  EXPECT_EQ(std::ranges::count(contents(folder.file("depths.csv")), '\n'), 4);
  EXPECT_TRUE(mentions(run(command).err, "--force"));
  EXPECT_EQ(contents(folder.file("rows.csv")), rows);
  EXPECT_EQ(run(command + " --force").status, 0);

  ASSERT_EQ(run("threshold potts --q 2 --children 2 --branch branch.csv").status, 0);
  EXPECT_TRUE(mentions(contents(folder.file("branch.csv")),
                       "model,q,children,psi,eps,eps_err\npotts,2,2,"));
}

TEST_F(Program, DumpsAFilePerRowForNumPy) {
  const std::string matrix = folder.write("m.csv", "0.9,0.1\n0.3,0.7\n");
  const std::string command = "reconstruct channel --matrix " + matrix +
                              " --children 2,3 --depth 2 --population 1024 --dump pop.npy";
  ASSERT_EQ(run(command).status, 0);
  const std::string file = contents(folder.file("pop.2.npy"));
  EXPECT_EQ(file.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
  EXPECT_TRUE(mentions(file.substr(10, 118),
                       "'descr': '<f4', 'fortran_order': False, 'shape': (2, 512, 2,)"));
  EXPECT_EQ(file.size(), 128 + sizeof(float) * 2 * 1024);
  EXPECT_TRUE(mentions(run(command).err, "--force"));
}

TEST_F(Program, EveryCommandGetsTheSameInstanceFromOneSeed) {
  const std::string ensemble = " --q 2 --cin 7 --cout 1 --n 400 --graph-seed 3";
  ASSERT_EQ(run("graph generate sbm --to g.mtx --truth groups.csv" + ensemble).status, 0);
  ASSERT_EQ(run("graph convert g.mtx --to g.col").status, 0);
  EXPECT_TRUE(mentions(run("graph info g.col --format csv").out, "\n400,"));
  const auto accuracy = [](const std::string& json) {
    return json.substr(json.find("\"accuracy\""), 20);
  };
  const Outcome generated = run("bp sbm --format json" + ensemble);
  EXPECT_TRUE(mentions(generated.out, "\"accuracy\": 0.9"));
  EXPECT_EQ(
      accuracy(
          run("bp sbm --q 2 --cin 7 --cout 1 --graph g.col --truth groups.csv --format json").out),
      accuracy(generated.out));
}

TEST_F(Program, SaysWhatItRead) {
  std::ignore = folder.write("g.csv", "a,b,cost\n1,2,3\n2,1,3\n2,3,1\n");
  const Outcome doubt = run("exact ising --beta 1 --graph g.csv");
  EXPECT_EQ(doubt.status, 2);
  EXPECT_TRUE(mentions(doubt.err, "3 'cost' (3)"));
  for (const std::string command : {"exact ising --beta 1 --graph", "bp ising --beta 1 --graph",
                                    "graph info", "graph convert --to g.mtx"}) {
    const std::string whole = command + " g.csv --force --graph-columns a,b,cost";
    EXPECT_TRUE(mentions(run(whole).err,
                         "g.csv: 3 vertices, 2 edges; line 1 is a heading (a b cost); weights from "
                         "column 3 'cost'; 1 repeat merged\n"));
    EXPECT_EQ(run(whole + " --quiet").err, "");
  }
}

TEST_F(Program, WritesMarginalsUnderTheInputsLabels) {
  const std::string graph = folder.write("g.csv", "source,target\n\"Smith, Jo\",=cmd\n=cmd,c\n");
  for (const std::string command : {"bp", "exact"}) {
    ASSERT_EQ(run(fmt::format("{} hard-core --fugacity 1 --force --graph {} --marginals m.csv "
                              "--factor-marginals f.csv --local c,=cmd --local-marginals l.csv",
                              command, graph))
                  .status,
              0);
    const std::string marginals = contents(folder.file("m.csv"));
    EXPECT_TRUE(marginals.starts_with("variable,p0,p1\n\"Smith, Jo\",0."));
    EXPECT_TRUE(mentions(marginals, "\n'=cmd,0."));
    EXPECT_TRUE(mentions(contents(folder.file("f.csv")), "\n1,'=cmd c,1 1,0\n"));
    EXPECT_TRUE(mentions(contents(folder.file("l.csv")), "\nc =cmd,1 1,0\n"));
  }
}

TEST_F(Program, AContradictionOrNoConvergenceExitsWith3) {
  const std::string formula = folder.write("f.cnf", "p cnf 2 3\n1 0\n-1 2 0\n-1 -2 0\n");
  for (const std::string& command : {"bp --factors " + formula, "exact --factors " + formula}) {
    const Outcome outcome = run(command + " --format csv");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TRUE(mentions(outcome.out, "factors,2,,,,,,,,,"));
    EXPECT_TRUE(mentions(outcome.out, ",contradiction"));
  }
  const Outcome glass =
      run("bp ising --beta 2 --couplings pm --degree 4 --n 200 --max-iterations 200");
  EXPECT_EQ(glass.status, 3);
  EXPECT_TRUE(mentions(glass.out, "not_converged"));
}

TEST_F(Program, SolvesFilesAndColorsGraphs) {
  std::ignore = folder.write("a.cnf", "p cnf 3 3\nx1 2 0\nx-2 3 0\n3 0\n");
  EXPECT_TRUE(
      mentions(run("solve a.cnf --solution x.csv --format csv").out, "\n3,3,3,true,0,0,0,ok"));
  EXPECT_EQ(contents(folder.file("x.csv")), "variable,state\n1,0\n2,1\n3,1\n");
  EXPECT_TRUE(
      mentions(run("solve " + folder.write("b.cnf", "p cnf 2 1\n1 2 0\n")).err, "not linear"));
  std::ignore = folder.write("g.txt", "a b\nb c\nc a\nc d\n");
  const Outcome stuck = run("graph info g.txt --core 2 --members in.csv --color c.csv");
  EXPECT_EQ(stuck.status, 3);
  EXPECT_EQ(contents(folder.file("in.csv")), "variable,state\na,1\nb,1\nc,1\nd,0\n");
  EXPECT_TRUE(
      mentions(run("graph info g.txt --core 3 --color c.csv --format csv").out, ",3,0,0,3,ok"));
  EXPECT_EQ(std::ranges::count(contents(folder.file("c.csv")), '\n'), 5);
}

TEST_F(Program, PlotsKeepNamesAsText) {
  if (mentions(run("theory xorsat --arity 3 --plot a.svg").err, "needs gnuplot")) GTEST_SKIP();
  const std::string name = "`touch ran`\";@x_1 <b>.txt";
  std::ignore = folder.write(name, "1 2\n");
  EXPECT_EQ(run("bp ising --beta 0.1,0.2 --graph '" + name + "' --plot '|touch ran.svg'").status,
            0);
  const std::string picture = contents(folder.file("|touch ran.svg"));
  for (const char* text : {"`touch ran`\";@x_1 &lt;b>.txt", ">beta<", ">free_entropy<"})
    EXPECT_TRUE(mentions(picture, text));
  EXPECT_FALSE(std::filesystem::exists(folder.file("ran")));
  EXPECT_FALSE(std::filesystem::exists(folder.file("ran.svg")));
  EXPECT_EQ(run("theory curie-weiss --beta 2 --n 9 --plot law.PNG").status, 0);
  EXPECT_TRUE(contents(folder.file("law.PNG")).starts_with("\x89PNG"));
}

TEST_F(Program, SaysWhichBoundsAreProved) {
  EXPECT_TRUE(mentions(run("bounds potts --q 5 --children 2 --format csv").out,
                       ",kesten_stigum mossel_peres,variational,,ok"));
  EXPECT_TRUE(mentions(run("bounds coloring --q 4 --children 9 --format csv").out,
                       "coloring,4,children,10.0,4.0,9.0,11.0,5.1494"));
  const Outcome curve = run("theory variational --q 4 --eps 0.995 --children 9 --format csv");
  EXPECT_TRUE(mentions(curve.out, "mu,complexity,proved,status"));
  EXPECT_EQ(std::ranges::count(curve.out, '\n'), 22);
}

TEST_F(Program, ARowThatIsNotOkExitsWith3) {
  // This tolerance would take more than the limit on work.
  const Outcome outcome = run("threshold coloring --q 4 --tol 1e-7 --format csv");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_TRUE(mentions(outcome.out, "not_converged"));
}

TEST_F(Program, ListsDevicesAndExplainsAMissingOne) {
  EXPECT_TRUE(mentions(run("devices --format csv").out, "\nreference,"));
  const Outcome outcome = run("reconstruct coloring --q 3 --children 2 --depth 1 --backend cuda");
  const std::string obstacle = devices().front().obstacle;
  EXPECT_EQ(outcome.status, obstacle.empty() ? 0 : 1);
  EXPECT_TRUE(mentions(outcome.err, obstacle));
}

TEST_F(Program, BenchHasEveryCaseBesideTheReference) {
  const Outcome outcome =
      run("bench --seconds 0.001 --population 1024 --backend cpu --threads 1 --format csv");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 1 + 2 * 22);
  EXPECT_TRUE(mentions(outcome.out, "four Potts cases,cpu,1,1024,"));
}

}  // namespace
}  // namespace cavity::test
