#include "host/engine/ledger/ledger.hpp"

namespace cavity {

bool Ledger::share(const Parcel& own,
                   const std::function<void(std::size_t, std::string_view)>& receive) const {
  const std::vector<std::string> parcels = cluster_.exchange(encode(own));
  bool finished = std::get<std::string>(own).empty();
  for (int rank = 0; rank < cluster_.size; ++rank) {
    if (rank == cluster_.rank) continue;
    const auto [note, signature, results] = decode<Parcel>(parcels[rank]);
    throw_if_failure(note);
    if (signature != std::get<std::uint64_t>(own)) {
      throw InputError(
          "the processes were given different work. All need the same options, files and build");
    }
    finished = finished && note.empty();
    for (const auto& [unit, bytes] : results) receive(unit, bytes);
  }
  return finished;
}

}  // namespace cavity
