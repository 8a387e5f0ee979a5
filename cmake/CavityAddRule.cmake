# cavity_add_rule(<target> <header>)
#
# Compiles the rule in <header> into <target> for every backend. A header `name.hpp` defines
# `cavity::rules::name`, the list of the rule's variants.
cmake_policy(VERSION 3.25)

# Writes a source file that includes the rule and one driver, and instantiates `declaration`.
# Further arguments are included first.
function(_cavity_rule_source out header suffix driver declaration)
  get_filename_component(path "${header}" ABSOLUTE)
  get_filename_component(name "${header}" NAME_WE)
  string(REPLACE "RULE" "cavity::rules::${name}" declaration "${declaration}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/rules/${name}_${suffix}")
  set(includes ${ARGN} "${driver}" "${path}")
  list(JOIN includes "\"\n#include \"" includes)
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT
"#include \"@includes@\"
namespace cavity::kernels {
template @declaration@;
}
")
  set(${out} "${source}" PARENT_SCOPE)
endfunction()

# Compiles `declaration` once for each instruction set, which replaces the word SET in it.
# A further argument tells headers of one name apart.
function(_cavity_add_per_set target header driver declaration)
  if(CAVITY_SANITIZE)
    set(sets baseline)
    set(baseline -march=native -O1)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      list(APPEND baseline -mno-avx512f)  # so that machines with and without it check the same code
    endif()
    # These checks of each lane temporary would triple the time to compile. Every access to a
    # buffer or an array is still checked.
    if(driver MATCHES "/population/")
      list(APPEND baseline -fno-sanitize-address-use-after-scope
        -fno-sanitize=null,alignment,object-size,pointer-overflow)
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
    # A population's update is long chains of operations, which run faster interleaved.
    if(driver MATCHES "/population/")
      list(APPEND options -fschedule-insns -fsched-pressure)
    endif()
  endif()
  foreach(set IN LISTS sets)
    string(REPLACE "SET" "InstructionSet::${set}" own "${declaration}")
    _cavity_rule_source(source "${header}" ${ARGN}${set}.cpp ${driver} "${own}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
      PROPERTIES COMPILE_OPTIONS "${options};${${set}}")
    target_sources(${target} PRIVATE "${source}")
  endforeach()
endfunction()

# Has the build write `file`, which defines `name` as a hash of `inputs`. See Digest.cmake.
function(_cavity_add_digest file name inputs)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Digest.cmake)
  add_custom_command(OUTPUT "${file}" DEPFILE "${file}.d" VERBATIM COMMENT "Hashing for ${name}"
    COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${file}" -DNAME=${name} "-DINPUTS=${inputs}" ${ARGN} -P ${script}
    DEPENDS ${script})
endfunction()

# A checkpoint must tell when a user's rule has changed, be it in another header or by a macro. So
# its hash is of what the preprocessor makes of it, with the target's own settings.
function(_cavity_add_rule_digest target header)
  get_filename_component(name "${header}" NAME_WE)
  set(text ${target}_${name}_text)
  set(digest "${CMAKE_CURRENT_BINARY_DIR}/rules/${text}.inc")
  _cavity_rule_source(source "${header}" text.cpp kernels/population/compiled_rule.hpp
    "std::span<const CompiledRule> compiled_rules<RULE>()")
  add_library(${text} OBJECT "${source}")
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET ${text} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
  endforeach()
  target_compile_options(${text} PRIVATE -E -P)
  target_link_libraries(${text} PRIVATE cavity::extend)
  set_target_properties(${text} PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_SCAN_FOR_MODULES OFF)
  _cavity_add_digest("${digest}" CAVITY_RULE_DIGEST $<TARGET_OBJECTS:${text}>)
  add_custom_command(OUTPUT "${digest}" APPEND DEPENDS ${text} $<TARGET_OBJECTS:${text}>)
  add_custom_target(${text}_digest DEPENDS "${digest}")
  add_dependencies(${target} ${text}_digest)
  set(digest "${digest}" PARENT_SCOPE)
endfunction()

# A third argument is the file with the digest of a user's rule.
function(_cavity_add_cpu_rule target header)
  _cavity_add_per_set(${target} "${header}" kernels/population/cpu_kernels.hpp
    "const CpuKernels* cpu_kernels<RULE, SET>()")
  _cavity_rule_source(source "${header}" table.cpp kernels/population/register_rule.hpp
    "std::span<const CompiledRule> compiled_rules<RULE>()" ${ARGN})
  get_filename_component(name "${header}" NAME_WE)
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
    PROPERTIES COMPILE_DEFINITIONS CAVITY_RULE_NAME="${name}")
  target_sources(${target} PRIVATE "${source}")
  target_link_libraries(${target} PRIVATE cavity::extend)
endfunction()

# `flavor` is `device` for nvcc, `host` for a C++ compiler with its own cuda_runtime.h, or `absent`.
function(_cavity_add_cuda_rule target header flavor)
  set(driver kernels/population/cuda_kernels.hpp)
  set(suffix ${flavor}.cpp)
  if(flavor STREQUAL "device")
    set(suffix device.cu)
  elseif(flavor STREQUAL "absent")
    set(driver kernels/population/cuda_absent.hpp)
  endif()
  _cavity_rule_source(source "${header}" ${suffix} ${driver}
    "const CudaKernels* cuda_kernels<RULE>()")
  target_sources(${target} PRIVATE "${source}")
endfunction()

function(cavity_add_rule target header)
  get_target_property(flavor cavity::extend CAVITY_CUDA_FLAVOR)
  _cavity_add_rule_digest(${target} "${header}")
  _cavity_add_cpu_rule(${target} "${header}" "${digest}")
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
