// From the labels of an instance back to its vertices.
#pragma once

#include <unordered_map>

#include "cavity/graph.hpp"

namespace cavity {

/// Each of these numbers once, in order.
std::vector<std::int64_t> distinct(const std::vector<std::int64_t>& numbers);

class LabelIndex {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// The labels must outlive this.
  LabelIndex(const Labels& labels, std::size_t vertices);

  std::uint32_t operator[](std::string_view label) const;
  std::uint32_t operator[](std::int64_t number) const {
    const std::uint64_t offset = static_cast<std::uint64_t>(number) - low_;
    if (offset < span_) return by_offset_.empty() ? offset : by_offset_[offset];
    return by_number_.contains(number) ? by_number_.at(number) : none;
  }

 private:
  // Numbers that lie close together need no hashing, and those without a gap no table.
  std::uint64_t low_;
  std::uint64_t span_;
  std::vector<std::uint32_t> by_offset_;
  std::unordered_map<std::int64_t, std::uint32_t> by_number_;
  std::unordered_map<std::string_view, std::uint32_t> by_name_;
};

}  // namespace cavity
