// Results as bytes, for a checkpoint and for other processes; and the keys to find them by.
#pragma once

#include <string>
#include <string_view>

#include "cavity/sample.hpp"
#include "host/numerics/key.hpp"
#include "kernels/peel/job.hpp"
#include "kernels/population/job.hpp"

namespace cavity {

/// For the results that saved.cpp lists. Points and instances are left out: the caller has them.
template <class Result>
std::string encode(const Result& result);
template <class Result>
Result decode(std::string_view bytes);

// Each hashes all that a result depends on, the code that computes it included.
Key key_of(const kernels::Job& job);
Key key_of(const kernels::peel::Job& job);
Key key_of(const BpOptions& options);
Key key_of(const SampleOptions& options);
Key with_point(Key key, const Point& point);

}  // namespace cavity
