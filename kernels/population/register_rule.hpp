// Gathers a rule's kernels from the other object files. Only `cavity_add_rule` includes this.
#pragma once

#include <type_traits>
#include <vector>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/member.hpp"

#ifndef CAVITY_RULE_DIGEST
#define CAVITY_RULE_DIGEST 0
#endif

namespace cavity::kernels {

template <class List, class Rule>
CompiledRule compile_variant(std::size_t index) {
  static_assert(std::is_trivially_copyable_v<typename Rule::Parameters> &&
                    std::is_trivially_copyable_v<typename Rule::Constants>,
                "a rule's parameters and constants are copied to the device as bytes");
  static_assert(Rule::stages == 1 || Rule::stages == max_stages);
  static_assert(1 <= Rule::cheap_observables && Rule::cheap_observables <= Rule::observables &&
                Rule::observables <= max_observables);
  static_assert(!Sending<Rule> || (Staged<Rule> && Rule::stages == 1),
                "only a staged rule with one stage can send");
  static_assert(!Staged<Rule> || (!Bundled<Rule> && Rule::capacity <= 128),
                "a window of this rule would not fit in shared memory");
  std::span<const char* const> names;
  if constexpr (requires { Rule::names; }) names = Rule::names;
  const CudaKernels* cuda = cuda_kernels<List>();
  return {.name = CAVITY_RULE_NAME,
          .variant = index,
          .digest = CAVITY_RULE_DIGEST,
          .names = names,
          .stages = Rule::stages,
          .observables = Rule::observables,
          .cheap_observables = Rule::cheap_observables + feedback_of<Rule>(),
          .feedback = feedback_of<Rule>(),
          .member_draws = Rule::member_draws,
          .input_draws = Rule::input_draws,
          .measure_draws = Rule::measure_draws,
          .band_tiles = Tiling<Rule>::band_tiles,
          .bands = Tiling<Rule>::bands,
          .sends = Sending<Rule>,
          .constants_size = sizeof(typename Rule::Constants),
          .cpu =
              {
                  cpu_kernels<List, InstructionSet::baseline>() + index,
#ifdef CAVITY_AVX
                  cpu_kernels<List, InstructionSet::avx2>() + index,
                  cpu_kernels<List, InstructionSet::avx512>() + index,
#endif
              },
          .cuda = cuda == nullptr ? nullptr : cuda + index};
}

template <class... Rules>
std::vector<CompiledRule> compile_variants(Variants<Rules...> /*list*/) {
  std::size_t index = 0;
  return {compile_variant<Variants<Rules...>, Rules>(index++)...};
}

template <class List>
std::span<const CompiledRule> compiled_rules() {
  static const std::vector<CompiledRule> rules = compile_variants(List{});
  return rules;
}

}  // namespace cavity::kernels
