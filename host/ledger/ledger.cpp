#include "host/ledger/ledger.hpp"

namespace cavity {

bool Ledger::share(const Parcel& own,
                   const std::function<void(std::size_t, std::string_view)>& receive) const {
  const std::vector<std::string> parcels = cluster_.exchange(encode(own));
  bool finished = own.first.empty();
  for (int rank = 0; rank < cluster_.size; ++rank) {
    if (rank == cluster_.rank) continue;
    const auto [note, results] = decode<Parcel>(parcels[rank]);
    throw_if_failure(note);
    finished = finished && note.empty();
    for (const auto& [unit, bytes] : results) receive(unit, bytes);
  }
  return finished;
}

}  // namespace cavity
