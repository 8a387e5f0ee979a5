// Steps that the processes of a cluster take together.
#include "cavity/run.hpp"
#include "host/engine/ledger/failure.hpp"

namespace cavity {

void Cluster::together(const std::function<void()>& step) const {
  if (size == 1) {
    step();
    return;
  }
  std::string own;
  try {
    step();
  } catch (const std::exception& error) {
    own = failure_note(error);
  }
  for (const std::string& note : exchange(own)) throw_if_failure(note);
}

void Cluster::on_first(const std::function<void()>& step) const {
  together([&] {
    if (rank == 0) step();
  });
}

}  // namespace cavity
