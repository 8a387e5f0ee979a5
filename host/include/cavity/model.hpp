// What to compute on: a model, an ensemble of trees, and the table of their parameters.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cavity {

/// Parameter values under their option names. A flag that is set has the value 1.
using Values = std::map<std::string, double, std::less<>>;

struct Model {
  std::string name;
  Values values{};
};

/// Give one of `eps`, `beta` and `temperature`, or none if a threshold in it is sought.
struct Potts {
  int q = 0;
  std::optional<double> eps{};
  std::optional<double> beta{};
  std::optional<double> temperature{};
  bool antiferro = false;

  operator Model() const;
};

struct Coloring {
  int q = 0;

  operator Model() const;
};

/// The probability of each degree.
using DegreeLaw = std::map<int, double>;

/// Reads `2:0.5,3:0.5`. Messages name `option`.
DegreeLaw parse_degree_law(std::string_view text, std::string_view option);
/// Reads a table with a degree and its probability in each row.
DegreeLaw read_degree_law(const std::filesystem::path& file);

struct Ensemble {
  Values values{};
  DegreeLaw degrees{};
  DegreeLaw offspring{};
  /// The parameter left out for `find_threshold` to solve for, if any.
  std::string unknown{};
};

struct Children {
  std::optional<int> count{};
  operator Ensemble() const;
};

struct Degree {
  std::optional<int> degree{};
  operator Ensemble() const;
};

struct Poisson {
  std::optional<double> mean{};
  operator Ensemble() const;
};

/// The graph's degree law. Offspring follow its size-biased law.
struct Degrees {
  DegreeLaw law;
  operator Ensemble() const;
};

/// The tree's offspring law itself.
struct Offspring {
  DegreeLaw law;
  operator Ensemble() const;
};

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

struct Parameter {
  enum class Owner : std::uint8_t { model, ensemble };
  enum class Type : std::uint8_t { integer, real, flag };

  std::string_view name;
  Owner owner;
  Type type;
  double low;
  double high;
  std::string_view help;
};

/// The one table behind options, validation, scans and `vary`.
std::span<const Parameter> parameters();
std::vector<std::string> model_names();

}  // namespace cavity
