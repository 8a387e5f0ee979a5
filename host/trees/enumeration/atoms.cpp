#include "host/trees/enumeration/atoms.hpp"

#include <algorithm>
#include <bit>

#include "host/numerics/markov/broadcast.hpp"

namespace cavity {
namespace {

std::uint64_t rounded(double value) { return (std::bit_cast<std::uint64_t>(value) + 2048) >> 12; }

}  // namespace

std::uint32_t& Atoms::slot_of(std::span<const double> likelihood) {
  std::uint64_t hash = 0;
  for (const double value : likelihood)
    hash = (std::rotl(hash, 29) ^ rounded(value)) * 0x9E3779B97F4A7C15;
  for (std::size_t at = hash >> 32;; ++at) {
    std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == none ||
        std::ranges::equal(likelihood, this->likelihood(slot), {}, rounded, rounded)) {
      return slot;
    }
  }
}

void Atoms::add(std::span<double> likelihood, std::span<const double> mass, double weight) {
  if (weight * sum_of(mass) == 0) return;
  const double sum = sum_of(likelihood);
  // Only a constraint makes a zero, and a product of two of these does not underflow.
  for (double& value : likelihood) value = value > 0 ? std::max(value / sum, 1e-150) : 0;
  std::uint32_t& slot = slot_of(likelihood);
  if (slot == none) {
    slot = static_cast<std::uint32_t>(size());
    values_.insert(values_.end(), likelihood.begin(), likelihood.end());
    values_.resize(values_.size() + states_);
  }
  for (std::size_t x = 0; x < states_; ++x)
    values_[(2 * std::size_t{slot} + 1) * states_ + x] += weight * mass[x];
  if (2 * size() <= slots_.size()) return;
  slots_.assign(4 * slots_.size(), none);
  for (std::uint32_t atom = 0; atom < size(); ++atom) slot_of(this->likelihood(atom)) = atom;
}

void Atoms::add(const Atoms& other, double weight) {
  std::vector<double> copy(states_);
  for (std::size_t atom = 0; weight > 0 && atom < other.size(); ++atom) {
    std::ranges::copy(other.likelihood(atom), copy.begin());
    add(copy, other.mass(atom), weight);
  }
}

}  // namespace cavity
