#include "host/ledger/ledger.hpp"

#include "cavity/errors.hpp"

namespace cavity {

std::string Ledger::failure_note(const std::exception& error) {
  return (dynamic_cast<const InputError*>(&error) != nullptr ? "I" : "E") +
         std::string(error.what());
}

bool Ledger::share(const Parcel& own,
                   const std::function<void(std::size_t, std::string_view)>& receive) const {
  const std::vector<std::string> parcels = cluster_.exchange(encode(own));
  bool finished = own.first.empty();
  for (int rank = 0; rank < cluster_.size; ++rank) {
    if (rank == cluster_.rank) continue;
    const auto [note, results] = decode<Parcel>(parcels[rank]);
    if (note.starts_with('I')) throw InputError(note.substr(1));
    if (note.starts_with('E')) throw Error(note.substr(1));
    finished = finished && note.empty();
    for (const auto& [unit, bytes] : results) receive(unit, bytes);
  }
  return finished;
}

}  // namespace cavity
