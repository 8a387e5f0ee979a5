# What it takes to compile a rule. Highway is used in its static mode, which needs only its headers.
add_library(cavity_extend INTERFACE)
add_library(cavity::extend ALIAS cavity_extend)
set_target_properties(cavity_extend PROPERTIES CAVITY_CUDA_FLAVOR ${CAVITY_CUDA_FLAVOR})
target_compile_features(cavity_extend INTERFACE cxx_std_20)
target_include_directories(cavity_extend INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host/include)
get_target_property(highway_headers hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(cavity_extend SYSTEM INTERFACE ${highway_headers})
# Contraction would make the backends round differently. For nvcc, a host call in device code is
# only a warning, and leaves a kernel that does nothing.
target_compile_options(cavity_extend INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-ftz=true;--expt-relaxed-constexpr;-Werror=all-warnings>")

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(cavity_cpu OBJECT ${sources})
target_link_libraries(cavity_cpu PRIVATE cavity::extend)
separate_arguments(openmp_flags NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
target_compile_options(cavity_cpu PRIVATE ${openmp_flags})
target_include_directories(cavity_cpu SYSTEM PRIVATE ${OpenMP_CXX_INCLUDE_DIRS})

# The CUDA half stands apart, so that the tests can put the SIMT harness's build in its place.
if(CAVITY_CUDA_FLAVOR STREQUAL "device")
  file(GLOB sources CONFIGURE_DEPENDS */*.cu)
  add_library(cavity_cuda OBJECT ${sources})
  # For scripts/kernel-resources.
  set_property(TARGET cavity_cuda PROPERTY CUDA_COMPILER_LAUNCHER
    ${PROJECT_SOURCE_DIR}/cmake/record-resources ${CMAKE_CUDA_COMPILER_LAUNCHER})
else()
  add_library(cavity_cuda OBJECT without_cuda.cpp)
endif()
target_link_libraries(cavity_cuda PRIVATE cavity::extend)

foreach(name bp glauber peel)
  _cavity_add_per_set(cavity_cpu ${name}/cpu_kernels.hpp kernels/${name}/job.hpp
    "const ${name}::CpuKernels* ${name}::cpu_kernels<SET>()" ${name}_)
endforeach()

file(GLOB rules CONFIGURE_DEPENDS population/rules/*.hpp)
foreach(rule IN LISTS rules)
  _cavity_add_cpu_rule(cavity_cpu ${rule})
  _cavity_add_cuda_rule(cavity_cuda ${rule} ${CAVITY_CUDA_FLAVOR})
endforeach()
set(CAVITY_RULES ${rules} PARENT_SCOPE)
