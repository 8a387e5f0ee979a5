// The diluted k-core as a user's rule, of which the solvers are told nothing. It takes a command as
// the program does, such as `threshold core --k 3 --children 4`, and prints the rows as JSON.
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "../examples/diluted_core.hpp"
#include "cavity/cavity.hpp"
#include "cavity/extend/model.hpp"

namespace {

using namespace cavity;

nlohmann::json to_json(const Row& row) {
  nlohmann::json object;
  for (const auto& [name, cell] : row) {
    if (const auto* text = std::get_if<std::string>(&cell)) object[name] = *text;
    if (const auto* estimate = std::get_if<std::optional<Estimate>>(&cell);
        estimate != nullptr && *estimate) {
      object[name] = (*estimate)->value;
      object[name + "_err"] = (*estimate)->error;
    }
  }
  return object;
}

}  // namespace

int main(int count, char** words) try {
  std::map<std::string, std::string> options;
  for (int i = 3; i + 1 < count; i += 2) options[words[i] + 2] = words[i + 1];
  Point point{extend::make_model(rules::diluted_core{}, DilutedCore{std::stof(options.at("k"))},
                                 {.name = "core"})};
  for (const char* name : {"control", "init", "children", "poisson"}) {
    if (options.contains(name)) point.set(name, std::stod(options[name]));
  }
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(std::stoi(options.at("max-time")));
  const RunOptions run{.seed = std::stoull(options.at("seed")),
                       .cancelled = [&] { return std::chrono::steady_clock::now() > deadline; }};
  nlohmann::json rows;
  if (std::string_view(words[1]) == "threshold") {
    for (const Threshold& found :
         find_thresholds({&point, 1}, {.vary = options["vary"], .run = run}))
      rows.push_back(to_json(to_row(found)));
  } else {
    ReconstructOptions wanted{.run = run};
    if (options.contains("depth")) wanted.depth = std::stoi(options["depth"]);
    rows.push_back(to_json(to_row(reconstruct(point.model, point.ensemble, wanted))));
  }
  std::cout << nlohmann::json{{"results", rows}} << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
