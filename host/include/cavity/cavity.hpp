// The whole public interface.
#pragma once

#include "cavity/bench.hpp"
#include "cavity/bounds.hpp"
#include "cavity/checkpoint.hpp"
#include "cavity/errors.hpp"
#include "cavity/files.hpp"
#include "cavity/graph.hpp"
#include "cavity/inference.hpp"
#include "cavity/model.hpp"
#include "cavity/reconstruct.hpp"
#include "cavity/reproduce.hpp"
#include "cavity/result.hpp"
#include "cavity/run.hpp"
#include "cavity/sample.hpp"
#include "cavity/symmetric.hpp"
#include "cavity/theory.hpp"
#include "cavity/threshold.hpp"
#include "cavity/xorsat.hpp"

#if __has_include(<fmt/format.h>)
#include <fmt/format.h>

template <>
struct fmt::formatter<cavity::Estimate> : fmt::formatter<std::string> {
  auto format(const cavity::Estimate& estimate, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(cavity::to_string(estimate), context);
  }
};
#endif
