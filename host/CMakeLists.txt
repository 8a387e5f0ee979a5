add_library(cavity_host OBJECT
  bench/bench.cpp
  bethe/batch.cpp
  bethe/beliefs.cpp
  bethe/layout.cpp
  bethe/plan.cpp
  bethe/propagate.cpp
  bethe/solution.cpp
  bethe/specification.cpp
  bethe/specify.cpp
  bethe/tap.cpp
  bounds/bounds.cpp
  bounds/counts.cpp
  bounds/symmetric.cpp
  branch/branch.cpp
  branch/fit.cpp
  branch/locate.cpp
  branch/shape.cpp
  branch/solvability.cpp
  branch/survey.cpp
  channel/broadcast.cpp
  channel/spectrum.cpp
  channel/tables.cpp
  exact/atoms.cpp
  exact/elimination.cpp
  exact/enumerate.cpp
  exact/instance.cpp
  exact/ordering.cpp
  exact/supports.cpp
  formats/constraints.cpp
  formats/degree_law.cpp
  formats/edge_columns.cpp
  formats/edge_list.cpp
  formats/factor_tables.cpp
  formats/files.cpp
  formats/kernel_file.cpp
  formats/labels.cpp
  formats/marginals.cpp
  formats/matrix_file.cpp
  formats/numbered_graphs.cpp
  formats/scanner.cpp
  formats/table.cpp
  graph/core.cpp
  graph/ensembles.cpp
  graph/generate.cpp
  graph/generators.cpp
  graph/info.cpp
  graph/instance.cpp
  graph/structure.cpp
  io/estimate.cpp
  io/files.cpp
  io/npy.cpp
  io/replica_rows.cpp
  io/rows.cpp
  io/text.cpp
  ledger/build.cpp
  ledger/checkpoint.cpp
  ledger/cluster.cpp
  ledger/journal.cpp
  ledger/ledger.cpp
  ledger/saved.cpp
  limit/depths.cpp
  limit/fixed_point.cpp
  limit/relaxation.cpp
  model/block_model.cpp
  model/channel.cpp
  model/code.cpp
  model/constraint.cpp
  model/custom.cpp
  model/ensemble.cpp
  model/field.cpp
  model/ksat.cpp
  model/one_number.cpp
  model/pair.cpp
  model/parameters.cpp
  model/point.cpp
  model/potts.cpp
  model/registry.cpp
  model/setting.cpp
  population/devices.cpp
  population/executor.cpp
  population/resumable.cpp
  population/runner.cpp
  population/self_check.cpp
  reconstruct/posteriors.cpp
  reconstruct/reconstruct.cpp
  replica/ball.cpp
  replica/chains.cpp
  replica/lattice.cpp
  replica/measurement.cpp
  replica/point_to_set.cpp
  replica/sample.cpp
  replica/series.cpp
  replica/starts.cpp
  reproduce/figures.cpp
  reproduce/reproduce.cpp
  reproduce/tables.cpp
  symmetric/solve.cpp
  theory/ising.cpp
  theory/xorsat.cpp
  threshold/branch_finder.cpp
  threshold/edge.cpp
  threshold/integer.cpp
  threshold/rigidity.cpp
  threshold/root.cpp
  threshold/root_finder.cpp
  threshold/threshold.cpp
  threshold/transitions.cpp
  threshold/variation.cpp
  threshold/weak_start.cpp
  xorsat/dense.cpp
  xorsat/peel.cpp
  xorsat/size.cpp
  xorsat/solve.cpp)
target_link_libraries(cavity_host PRIVATE
  cavity::extend Boost::headers cereal::cereal Eigen3::Eigen ${CAVITY_FMT} ZLIB::ZLIB)
target_include_directories(cavity_host SYSTEM PRIVATE ${CAVITY_TOML_DIR})

# What the numbers depend on. Files are read before any work is named, and rows are written after.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(digests ${CMAKE_CURRENT_BINARY_DIR}/digests)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
set(inputs kernels kernels/CMakeLists.txt cmake/CavityAddRule.cmake host/reference host/ledger/saved.cpp)
list(TRANSFORM inputs PREPEND ${PROJECT_SOURCE_DIR}/)
_cavity_add_digest(${digests}/kernels_digest.inc CAVITY_KERNELS_DIGEST "${inputs}"
  "-DSALT=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${hwy_VERSION}")
_cavity_add_digest(${digests}/solvers_digest.inc CAVITY_SOLVERS_DIGEST ${here}
  "-DEXCLUDE=^(bench|formats|io)/" "-DSALT=${Boost_VERSION} ${Eigen3_VERSION}")
add_custom_target(cavity_digests DEPENDS ${digests}/kernels_digest.inc ${digests}/solvers_digest.inc)
add_dependencies(cavity_host cavity_digests)
set_source_files_properties(ledger/build.cpp PROPERTIES INCLUDE_DIRECTORIES ${digests})

set(references carried channel clauses code constraint glauber pair peeling potts propagation)
list(TRANSFORM references REPLACE .+ reference/\\0.cpp)
target_sources(cavity_host PRIVATE ${references})
if(NOT CAVITY_SANITIZE)
  set_source_files_properties(${references} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
else()
  # The fuzzer is guided by the coverage of the readers alone.
  get_target_property(readers cavity_host SOURCES)
  list(FILTER readers INCLUDE REGEX "^(formats|io|ledger)/|/(instance|structure|tables).cpp")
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
