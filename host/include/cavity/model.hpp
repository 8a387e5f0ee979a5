// What to compute on: a model, an ensemble of trees, and the table of their parameters.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cavity/files.hpp"

namespace cavity {

/// Parameter values under their option names. A flag that is set has the value 1, and a choice
/// that of its enumerator.
using Values = std::map<std::string, double, std::less<>>;

struct Tables;
struct Description;

struct Model {
  std::string name;
  Values values{};
  /// What a `Channel` or a `BlockModel` makes of its matrices.
  std::shared_ptr<const Tables> tables{};
  /// Set by `extend::make_model`.
  std::shared_ptr<const Description> own{};
};

/// The model with more values, such as `{{"beta", 0.1}}`.
Model with(Model model, const Values& values);

/// J = 1, J = ±1, or a standard normal J.
enum class Couplings : std::uint8_t { ferro, pm, gaussian };

// Of a reconstruction, `reveal` is the chance that a vertex shows its state, `tilt` the log of the
// extra weight of each true state, and `init` the chance that a leaf is seen.

/// Give one of `eps`, `beta` and `temperature`, or none if a threshold in it is sought.
struct Potts {
  int q = 0;
  std::optional<double> eps{};
  std::optional<double> beta{};
  std::optional<double> temperature{};
  bool antiferro = false;
  std::optional<double> field{};
  std::optional<Couplings> couplings{};  ///< on an instance
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

struct Coloring {
  int q = 0;
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

struct Ising {
  std::optional<double> beta{};
  std::optional<double> field{};
  bool antiferro = false;
  /// Left out, a graph's weights if it has some, and else `ferro`.
  std::optional<Couplings> couplings{};
  std::optional<double> random_field{};
  std::optional<double> temperature{};
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

struct HardCore {
  std::optional<double> fugacity{};
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

/// Without `beta`, the constraints are hard, unless a threshold in it is sought.
struct Ksat {
  int arity = 0;
  std::optional<double> beta{};
  std::optional<double> temperature{};
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

struct Nae {
  int arity = 0;
  std::optional<double> beta{};
  std::optional<double> temperature{};
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

struct Xorsat {
  int arity = 0;
  std::optional<double> beta{};
  std::optional<double> temperature{};
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

/// The factor graph of `InstanceOptions::instance`. A `beta` softens its constraints.
struct Factors {
  std::optional<double> beta{};
  std::optional<double> temperature{};

  operator Model() const;
};

/// The erasure, binary symmetric and Gaussian channels.
enum class Medium : std::uint8_t { bec, bsc, awgn };

/// The ensemble gives the bits' degrees. `noise` is a probability, or σ for signals ±1.
struct Ldpc {
  int arity = 0;
  Medium medium = Medium::bec;
  std::optional<double> noise{};

  operator Model() const;
};

using Matrix = std::vector<std::vector<double>>;

/// From a parent to r children. A row per parent state has the probability of each of the q^r
/// states of the children, the last child's changing fastest.
struct Kernel {
  double weight = 1;
  Matrix rows{};
};

// These throw InputError, naming the line.
Matrix read_matrix(const std::filesystem::path& file, const Notice& notice = {});
Matrix read_affinity(const std::filesystem::path& file, const Notice& notice = {});
std::vector<Kernel> read_kernels(const std::filesystem::path& file);

/// Give `matrix` or `kernels`. The conversion checks them, and throws InputError.
struct Channel {
  Matrix matrix{};
  std::vector<Kernel> kernels{};
  /// The root's law. Left out, the stationary one.
  std::vector<double> priors{};
  std::optional<double> noise{};
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

/// Give `q`, `cin` and `cout`, or `affinity` with the groups' sizes as `priors`.
struct BlockModel {
  std::optional<int> q{};
  std::optional<double> cin{};
  std::optional<double> cout{};
  Matrix affinity{};
  std::vector<double> priors{};
  std::optional<double> noise{};
  bool antiferro = false;
  std::optional<double> reveal{};
  std::optional<double> tilt{};
  std::optional<double> init{};

  operator Model() const;
};

/// The probability of each degree.
using DegreeLaw = std::map<int, double>;

/// Reads `2:0.5,3:0.5`. Messages name `option`.
DegreeLaw parse_degree_law(std::string_view text, std::string_view option);
/// Reads a table with a degree and its probability in each row.
DegreeLaw read_degree_law(const std::filesystem::path& file, const Notice& notice = {});

struct Ensemble {
  Values values{};
  DegreeLaw degrees{};
  DegreeLaw offspring{};
  /// The parameter left out for `find_threshold` to solve for, if any.
  std::string unknown{};

  [[nodiscard]] bool empty() const {
    return values.empty() && degrees.empty() && offspring.empty();
  }
};

// `n` is the number of vertices or variables of an instance.

struct Children {
  std::optional<int> count{};
  operator Ensemble() const;
};

struct Degree {
  std::optional<int> degree{};
  std::optional<std::int64_t> n{};
  operator Ensemble() const;
};

struct Poisson {
  std::optional<double> mean{};
  std::optional<std::int64_t> n{};
  operator Ensemble() const;
};

/// Factors per variable; for a model on a graph, edges per vertex.
struct Alpha {
  std::optional<double> density{};
  std::optional<std::int64_t> n{};
  operator Ensemble() const;
};

/// The graph's degree law. Offspring follow its size-biased law.
struct Degrees {
  DegreeLaw law;
  std::optional<std::int64_t> n{};
  operator Ensemble() const;
};

/// The tree's offspring law itself.
struct Offspring {
  DegreeLaw law;
  std::optional<std::int64_t> n{};
  operator Ensemble() const;
};

/// The ensemble with more values, such as `{{"planted", 1}}`.
Ensemble with(Ensemble ensemble, const Values& values);

/// One row's input.
struct Point {
  Model model;
  Ensemble ensemble;

  /// Sets a parameter of either.
  void set(std::string_view name, double value);
  [[nodiscard]] std::optional<double> get(std::string_view name) const;
};

/// The values that one parameter takes in a scan.
using ScanAxis = std::pair<std::string, std::vector<double>>;
inline constexpr std::size_t max_scan_points = 100'000;

/// Every combination of the values, the last axis changing fastest.
std::vector<Point> scan(const Point& base, std::span<const ScanAxis> axes);

/// An option of a model or of an ensemble.
struct Parameter {
  enum class Type : std::uint8_t { integer, real, flag, choice, file, list };
  /// Some apply only to certain recursions on trees, to finite instances, or to linear systems.
  enum class Use : std::uint8_t { any, tree, reconstruction, instance, system };

  std::string_view name;
  Type type = Type::real;
  double low = 0;
  double high = 1;
  std::string_view help;
  Use use = Use::any;
  /// The value that is the same as leaving it out, if there is one.
  std::string_view usual{};
  /// The value of a choice is an index into these.
  std::span<const std::string_view> choices{};
  /// The values at which a threshold in a real parameter is looked for, from the weakest signal on.
  std::vector<double> (*search)(const Point& point) = nullptr;
  /// The relative error to which such a threshold is found by default.
  double precision = 1e-4;
  /// Whether more of it, or less, always strengthens the signal, so that it can be steered.
  bool monotonic = true;
  bool of_ensemble = false;
};

enum class Calculation : std::uint8_t {
  any,
  threshold,
  reconstruction,
  replica_symmetric,
  survey,
  bounds,
  instance,
  sampling
};

/// The models that it takes.
std::vector<std::string> model_names(Calculation calculation = Calculation::any);
/// Theirs, and the ensembles'. A name comes twice where two models give it different meanings.
std::vector<Parameter> parameters(Calculation calculation = Calculation::any);
/// The model's own and then the ensembles', in the order of the columns.
std::vector<Parameter> parameters(const Model& model);

/// The values of parameters of the types `file` and `list`, by name.
using Texts = std::map<std::string, std::string, std::less<>>;
/// The model with its tables, and none of its numbers yet.
Model read_model(const std::string& name, const Texts& texts, const Notice& notice = {});

}  // namespace cavity
