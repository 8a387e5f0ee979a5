// How a CUDA thread reads and writes members. A staged rule's window is copied to shared memory, as
// [component][place], and there a rotation is only an address. Any other read goes to main memory,
// where the window's first reader leaves it in the cache for the rest.
#pragma once

#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/thread.hpp"
#include "kernels/lanes/several.hpp"
#include "kernels/population/source.hpp"

namespace cavity::kernels::cuda {

template <int Count>
using ThreadLanes = SeveralLanes<ScalarLanes, Count>;

/// A window in shared memory.
template <class Rule>
struct Window {
  static constexpr int row_floats = Tiling<Rule>::chunk_size;
  /// Where there is room, rows that are read rotated are kept twice, so that no read wraps around.
  static constexpr bool doubled = Sending<Rule> && 2 * Rule::capacity * row_floats <= 10 * 1024;
  static constexpr std::size_t bytes =
      Staged<Rule> ? sizeof(float) * row_floats * Rule::capacity * (doubled ? 2 : 1) : 0;

  static constexpr int row_bytes = sizeof(float) * row_floats;

  /// Places are given in bytes, so that no access has to scale one.
  CAVITY_DEVICE static float& at(int place, int row) {
    return *reinterpret_cast<float*>(reinterpret_cast<char*>(block_memory) + place +
                                     row * row_bytes);
  }
};

/// For one lane of `Count` consecutive tiles.
template <class Rule, int Count>
struct Access : ThreadLanes<Count> {
  using Float = typename ThreadLanes<Count>::Float;
  using Int = typename ThreadLanes<Count>::Int;
  using Part = Member<Rule, ThreadLanes<Count>>;
  static constexpr int band_tiles = Tiling<Rule>::band_tiles;

  const Population& p;
  const typename Rule::Constants& constants;
  std::uint32_t step;
  std::uint32_t chunk;
  std::uint32_t lane;
  std::uint32_t tile;  ///< the first, in the chunk
  int most_inputs;     ///< in the chunk
  int staged;          ///< the window that is in shared memory; 0 if none
  const Slot* slots = always_in_main_memory(p.plan.slots);

  [[nodiscard]] CAVITY_DEVICE Int number() const { return numbers(tile); }
  [[nodiscard]] CAVITY_DEVICE int chunk_inputs(const Band& band) const {
    return Staged<Rule> ? most_inputs : band.most;
  }

  /// The whole block must call this.
  CAVITY_DEVICE void stage(int window) {
    if (!Staged<Rule>) return;
    if (window != staged) copy(window);
    staged = window;
    // Read again, so that it holds no registers during the copy.
    slots = always_in_main_memory(p.plan.slots);
  }

  /// Each warp copies as many tiles as its band has.
  CAVITY_DEVICE void copy(int window) const {
    CAVITY_KEEP_LOOP
    for (std::uint32_t done = 0; done < band_tiles; done += Count) {
      const std::uint32_t first = tile - tile % band_tiles + done;
      Part member;
      load([&](int i) { return tile_at(step, source_of(p, chunk, window, first + i)) + lane; },
           member);
      Int places = 0;
      if constexpr (Sending<Rule>)
        places = send<Rule, ThreadLanes<Count>>(p, constants, window, numbers(first), member);
      // Others may still be reading what was here.
      if (done == 0) __syncthreads();
      CAVITY_UNROLL
      for (int i = 0; i < Count; ++i) {
        const int place = ((first + i) * tile_size + lane) * sizeof(float);
        const int to = opaque(place - places[i] * row_bytes);
        const int wrapped = opaque(to + width() * row_bytes);
        each_component([&](int x) {
          const int own = x < places[i] ? wrapped : to;
          Window<Rule>::at(own, x) = member[x][i];
          if constexpr (Window<Rule>::doubled) Window<Rule>::at(own, x + width()) = member[x][i];
        });
      }
    }
    __syncthreads();
  }

  CAVITY_DEVICE void read(int slot, Part& member) const {
    load([&](int i) { return find(slot, i); }, member);
  }

  CAVITY_DEVICE void read_rotated(int slot, Int amount, const Divisor& unit, Part& member) const {
    CAVITY_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int places = unit.quotient(amount[i]);
      const float* from = find(slot, i) + places * tile_size;
      fill(member, i, [&](int x) {
        return entry(x + places < width() ? from : from - width() * tile_size, x);
      });
    }
  }

  CAVITY_DEVICE void read_staged(int slot, Part& message) const {
    if constexpr (Staged<Rule>) {
      CAVITY_UNROLL
      for (int i = 0; i < Count; ++i)
        fill(message, i,
             [from = find_staged(slot, i)](int x) { return Window<Rule>::at(from, x); });
    } else {
      read(slot, message);
    }
  }

  CAVITY_DEVICE void read_staged(int slot, Int amount, const Divisor& unit, Part& message) const {
    static_assert(Staged<Rule>, "only a staged rule's inputs can be read rotated");
    CAVITY_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int places = unit.quotient(amount[i]);
      const int from = find_staged(slot, i) + places * row_bytes;
      if constexpr (Window<Rule>::doubled) {
        fill(message, i, [&](int x) { return Window<Rule>::at(from, x); });
      } else {
        const int straight = opaque(width() - places);
        const int before = opaque(from);
        const int after = opaque(from - width() * row_bytes);
        fill(message, i, [&](int x) { return Window<Rule>::at(x < straight ? before : after, x); });
      }
    }
  }

  CAVITY_DEVICE void pick(int slot, int first, int /*rows*/, Int rows, Part& part) const {
    load([&](int i) { return find(slot, i) + (first + rows[i]) * width() * tile_size; }, part);
  }

  CAVITY_DEVICE void read_overwritten(int index, Part& part) const {
    load([&](int i) { return own_place(index, i); }, part);
  }

  CAVITY_DEVICE void write(int index, const Part& part) const {
    float* to = own_place(index, 0);
    const int tile_floats = floats_of<Rule>(p, constants) * static_cast<int>(tile_size);
    CAVITY_UNROLL
    for (int i = 0; i < Count; ++i, to += tile_floats)
      each_component([&](int x) { to[x * tile_size] = part[x][i]; });
  }

 private:
  static constexpr int row_bytes = Window<Rule>::row_bytes;

  [[nodiscard]] CAVITY_DEVICE int width() const { return Rule::width(constants); }
  template <class Body>
  CAVITY_DEVICE void each_component(const Body& body) const {
    each_below<Rule::capacity>(width(), body);
  }

  [[nodiscard]] CAVITY_DEVICE Int numbers(std::uint32_t first) const {
    const std::uint32_t number = (chunk * p.geometry.tiles + first) * tile_size + lane;
    return each_of<Count>([&](int i) { return static_cast<std::int32_t>(number + i * tile_size); });
  }
  [[nodiscard]] CAVITY_DEVICE float* tile_at(std::uint32_t of_step, std::uint32_t number) const {
    return p.tile(of_step, number, floats_of<Rule>(p, constants));
  }
  [[nodiscard]] CAVITY_DEVICE float* own_place(int index, int i) const {
    return tile_at(step + 1, chunk * p.geometry.tiles + tile + i) +
           (index * width() * tile_size + lane);
  }

  [[nodiscard]] CAVITY_DEVICE const float* find(int slot, int i) const {
    const Slot at = slots[slot];
    const std::uint32_t place = (tile + i + at.shift / tile_size) & (p.geometry.tiles - 1);
    return tile_at(step, source_of(p, chunk, slot >> p.geometry.window_bits, place)) +
           (lane ^ at.flip);
  }
  [[nodiscard]] CAVITY_DEVICE int find_staged(int slot, int i) const {
    constexpr std::uint32_t size = sizeof(float);
    const Slot at = slots[slot];
    const std::uint32_t first = (((tile * tile_size + lane) ^ at.flip) + at.shift) * size;
    return static_cast<int>((first + i * tile_size * size) & (p.geometry.chunk_size() * size - 1));
  }

  /// Beyond the width there is nothing to read in main memory, while a window has all its rows.
  [[nodiscard]] CAVITY_DEVICE float entry(const float* from, int x) const {
    return x < width() ? from[x * static_cast<int>(tile_size)] : 0;
  }

  template <class Value>
  CAVITY_DEVICE void fill(Part& member, int i, const Value& value) const {
    each_entry<Rule::capacity>(width(), [&](int x) { member[x].raw[i] = value(x); });
  }

  /// Member i is at `address(i)`.
  template <class Address>
  CAVITY_DEVICE void load(const Address& address, Part& member) const {
    CAVITY_UNROLL
    for (int i = 0; i < Count; ++i)
      fill(member, i, [this, from = address(i)](int x) { return entry(from, x); });
  }
};

}  // namespace cavity::kernels::cuda
