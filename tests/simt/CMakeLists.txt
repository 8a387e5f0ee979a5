find_package(Boost CONFIG REQUIRED COMPONENTS context)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_folders)
find_path(CAVITY_THRUST_DIR thrust/version.h HINTS ${cccl_folders} ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)

add_executable(cavity_simt_tests harness_test.cpp memory.cpp queue.cpp scheduler.cpp)
# The real CUDA sources, as C++.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels/*/*.cu)
foreach(source IN LISTS sources)
  string(MAKE_C_IDENTIFIER ${source} name)
  file(CONFIGURE OUTPUT ${name}_host.cpp CONTENT "#include \"${source}\"\n")
  target_sources(cavity_simt_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_host.cpp)
endforeach()
foreach(rule IN LISTS CAVITY_RULES toys)
  _cavity_add_cuda_rule(cavity_simt_tests ${rule} host)
endforeach()
target_include_directories(cavity_simt_tests BEFORE PRIVATE include)
target_include_directories(cavity_simt_tests SYSTEM PRIVATE
  ${CAVITY_THRUST_DIR} ${CUDAToolkit_INCLUDE_DIRS})
# Half floats would bring in the real runtime headers.
target_compile_definitions(cavity_simt_tests PRIVATE
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP CCCL_DISABLE_FP16_SUPPORT)
target_compile_options(cavity_simt_tests PRIVATE
  -O2 $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_link_libraries(cavity_simt_tests PRIVATE
  backend_tests cavity_host cavity_cpu cavity_runtime Boost::context)
gtest_discover_tests(cavity_simt_tests TEST_PREFIX simt. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
