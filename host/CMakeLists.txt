file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(cavity_host OBJECT ${sources})
target_link_libraries(cavity_host PRIVATE
  cavity::extend Boost::headers cereal::cereal Eigen3::Eigen ${CAVITY_FMT} ZLIB::ZLIB)
target_include_directories(cavity_host SYSTEM PRIVATE ${CAVITY_TOML_DIR})

# What the numbers depend on. Files are read before any work is named, and rows are written after.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(digests ${CMAKE_CURRENT_BINARY_DIR}/digests)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
set(inputs kernels kernels/CMakeLists.txt cmake/CavityAddRule.cmake host/reference host/engine/ledger/saved.cpp)
list(TRANSFORM inputs PREPEND ${PROJECT_SOURCE_DIR}/)
_cavity_add_digest(${digests}/kernels_digest.inc CAVITY_KERNELS_DIGEST "${inputs}"
  "-DSALT=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${hwy_VERSION}")
_cavity_add_digest(${digests}/solvers_digest.inc CAVITY_SOLVERS_DIGEST ${here}
  "-DEXCLUDE=^(io/|tools/bench)|/rows.cpp" "-DSALT=${Boost_VERSION} ${Eigen3_VERSION}")
add_custom_target(cavity_digests DEPENDS ${digests}/kernels_digest.inc ${digests}/solvers_digest.inc)
add_dependencies(cavity_host cavity_digests)
set_source_files_properties(engine/ledger/build.cpp PROPERTIES INCLUDE_DIRECTORIES ${digests})

file(GLOB references reference/*.cpp)
if(NOT CAVITY_SANITIZE)
  set_source_files_properties(${references} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
else()
  # The fuzzer is guided by the coverage of the readers alone.
  get_target_property(readers cavity_host SOURCES)
  list(FILTER readers INCLUDE REGEX "^(io|engine/ledger)/|/(instance|structure|tables).cpp")
  set_source_files_properties(${readers} PROPERTIES
    COMPILE_OPTIONS "-O1;-fsanitize=fuzzer-no-link" SKIP_PRECOMPILE_HEADERS ON)
  # The rest runs briefly, so it is compiled quickly.
  target_compile_options(cavity_host PRIVATE -O0)
  target_precompile_headers(cavity_host PRIVATE
    <algorithm> <cmath> <filesystem> <functional> <map> <fmt/format.h> <fmt/ranges.h>)
endif()
# Eigen's own SIMD would round differently on different processors.
target_compile_definitions(cavity_host PRIVATE
  CAVITY_VERSION="${PROJECT_VERSION}" EIGEN_DONT_VECTORIZE)

add_library(cavity_runtime INTERFACE)
target_link_libraries(cavity_runtime INTERFACE Threads::Threads ${CAVITY_FMT} ZLIB::ZLIB)
if(CAVITY_STATIC_RUNTIME)
  target_link_options(cavity_runtime INTERFACE -static-libstdc++ -static-libgcc)
  target_link_libraries(cavity_runtime INTERFACE -l:libgomp.a ${CMAKE_DL_LIBS})
else()
  target_link_libraries(cavity_runtime INTERFACE ${OpenMP_CXX_LIBRARIES})
endif()

add_library(cavity STATIC
  $<TARGET_OBJECTS:cavity_host> $<TARGET_OBJECTS:cavity_cpu> $<TARGET_OBJECTS:cavity_cuda>)
add_library(cavity::cavity ALIAS cavity)
set_target_properties(cavity PROPERTIES LINKER_LANGUAGE CXX)
target_compile_features(cavity PUBLIC cxx_std_20)
target_include_directories(cavity PUBLIC include)
target_link_libraries(cavity PRIVATE cavity_runtime)
if(CAVITY_CUDA_FLAVOR STREQUAL "device")
  target_link_libraries(cavity PRIVATE CUDA::cudart_static)
endif()
