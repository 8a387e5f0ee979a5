cmake_minimum_required(VERSION 3.25)
project(cavity VERSION 0.1.0 LANGUAGES CXX)

option(CAVITY_CUDA "Build the CUDA backend if nvcc is found" ON)
option(CAVITY_MPI "Let the program run under mpirun if MPI is found" ON)
option(CAVITY_PROGRAM "Build the cavity program" ${PROJECT_IS_TOP_LEVEL})
option(CAVITY_TESTS "Build the tests and the examples" OFF)
option(CAVITY_WERROR "Treat compiler warnings as errors" OFF)
option(CAVITY_SANITIZE "Build with ASan and UBSan, and build the fuzzer; needs clang" OFF)
option(CAVITY_STATIC_RUNTIME "Link so that the binaries need only libc" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/CavityCuda.cmake)
include(cmake/CavityAddRule.cmake)
if(CAVITY_CUDA_FLAVOR STREQUAL "device")
  message(STATUS "cavity: backends cuda, cpu and reference")
else()
  message(NOTICE "cavity: building the CPU backends only (CUDA needs nvcc 12 or later)")
endif()

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
# As headers alone, since its package would link a shared library.
find_path(CAVITY_TOML_DIR toml++/toml.h REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
# Debian has no static fmt, and the header-only one is slow to compile.
set(CAVITY_FMT $<IF:$<BOOL:${CAVITY_STATIC_RUNTIME}>,fmt::fmt-header-only,fmt::fmt>)

# Only the update loops gain from -O3, and they ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>")
# A parent project without a build type would otherwise get no optimization.
add_compile_options($<$<AND:$<CONFIG:>,$<COMPILE_LANGUAGE:CXX>>:-O2>)
if(CAVITY_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()

if(CAVITY_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  string(REPLACE "-O2" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  # Checks as calls, and not inline, keep the flattened kernels quick to compile.
  add_compile_options(${sanitizers} -fsanitize-address-outline-instrumentation -gline-tables-only)
  # clang finds fault with libstdc++ 12's own stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
  add_compile_definitions(CAVITY_SANITIZE _GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

add_subdirectory(kernels)
add_subdirectory(host)
if(CAVITY_PROGRAM OR CAVITY_TESTS)
  add_subdirectory(src)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
if(CAVITY_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
