# cavity_add_rule(<target> <header>)
#
# Compiles the rule in <header> into <target> for every backend. A header `name.hpp` defines
# `cavity::rules::name`, the list of the rule's variants.
cmake_policy(VERSION 3.25)

# Writes a source file that includes the rule and one driver, and instantiates `declaration`.
function(_cavity_rule_source out header suffix driver declaration)
  get_filename_component(path "${header}" ABSOLUTE)
  get_filename_component(name "${header}" NAME_WE)
  string(REPLACE "RULE" "cavity::rules::${name}" declaration "${declaration}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/rules/${name}_${suffix}")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT
"#include \"@driver@\"
#include \"@path@\"
namespace cavity::kernels {
template @declaration@;
}
")
  set(${out} "${source}" PARENT_SCOPE)
endfunction()

# Compiles `declaration` once for each instruction set, which replaces the word SET in it.
function(_cavity_add_per_set target header driver declaration)
  if(CAVITY_SANITIZE)
    set(sets baseline)
    set(baseline -march=native -O1)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      list(APPEND baseline -mno-avx512f)  # so that machines with and without it check the same code
    endif()
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(sets baseline avx2 avx512)
    # Highway asks for AES and CLMUL before it picks AVX2; no kernel uses them.
    set(baseline -march=x86-64 -mssse3 -O2)  # rarely run, and twice as quick to compile
    set(avx2 -march=x86-64-v3 -mtune=znver3 -maes -mpclmul)
    set(avx512 -march=x86-64-v4 -maes -mpclmul)
  else()
    set(sets baseline)
    set(baseline -march=armv8-a+crypto)
  endif()
  # A member stays in registers only if the loops over its components are unrolled in full.
  set(options -O3 -ffp-contract=off -DHWY_COMPILE_ONLY_STATIC)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND options --param=max-completely-peeled-insns=2000
      -fno-tree-loop-distribute-patterns -Wno-maybe-uninitialized)
  endif()
  foreach(set IN LISTS sets)
    string(REPLACE "SET" "InstructionSet::${set}" own "${declaration}")
    _cavity_rule_source(source "${header}" ${set}.cpp ${driver} "${own}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
      PROPERTIES COMPILE_OPTIONS "${options};${${set}}")
    target_sources(${target} PRIVATE "${source}")
  endforeach()
endfunction()

function(_cavity_add_cpu_rule target header)
  _cavity_add_per_set(${target} "${header}" kernels/cpu/kernels.hpp
    "const CpuKernels* cpu_kernels<RULE, SET>()")
  _cavity_rule_source(source "${header}" table.cpp kernels/driver/register_rule.hpp
    "std::span<const CompiledRule> compiled_rules<RULE>()")
  target_sources(${target} PRIVATE "${source}")
  target_link_libraries(${target} PRIVATE cavity::extend)
endfunction()

# `flavor` is `device` for nvcc, `host` for a C++ compiler with its own cuda_runtime.h, or `absent`.
function(_cavity_add_cuda_rule target header flavor)
  set(driver kernels/cuda/kernels.hpp)
  set(suffix ${flavor}.cpp)
  if(flavor STREQUAL "device")
    set(suffix device.cu)
  elseif(flavor STREQUAL "absent")
    set(driver kernels/cuda/absent.hpp)
  endif()
  _cavity_rule_source(source "${header}" ${suffix} ${driver}
    "const CudaKernels* cuda_kernels<RULE>()")
  target_sources(${target} PRIVATE "${source}")
endfunction()

function(cavity_add_rule target header)
  get_target_property(flavor cavity::extend CAVITY_CUDA_FLAVOR)
  _cavity_add_cpu_rule(${target} "${header}")
  if(NOT flavor STREQUAL "device")
    _cavity_add_cuda_rule(${target} "${header}" ${flavor})
    return()
  endif()
  # A language is enabled folder by folder. With a folder of its own, the caller's needs no CUDA.
  get_filename_component(header "${header}" ABSOLUTE)
  get_filename_component(name "${header}" NAME_WE)
  set(objects ${target}_${name}_cuda)
  add_subdirectory(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/device_rule ${objects})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()
