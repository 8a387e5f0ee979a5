#include <cmath>

#include "cavity/run.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const Report report(arguments);
  std::vector<Row> rows;
  bool chosen = false;
  for (const Device& device : devices()) {
    const bool usable = device.obstacle.empty();
    const double gigabytes = std::round(static_cast<double>(device.memory_bytes) / 1e8) / 10;
    rows.push_back({{"backend", to_string(device.backend)},
                    {"device", device.name},
                    {"memory_gb", gigabytes > 0 ? Cell(gigabytes) : Cell()},
                    {"usable", usable},
                    {"default", usable && !chosen},
                    {"reason", usable ? Cell() : Cell(device.obstacle)}});
    chosen = chosen || usable;
  }
  return report.finish(rows);
}

}  // namespace

Command devices_command() {
  return {"devices", "List the backends and devices that can be used", "  cavity devices",
          output_options(), run};
}

}  // namespace cavity::program
