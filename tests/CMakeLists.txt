find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The tests' own code is not where their time goes, and compiles twice as fast this way.
string(REPLACE "-O2" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(toys ${CMAKE_CURRENT_SOURCE_DIR}/support/toys.hpp)

# These run on every backend, and again with the CUDA sources on the SIMT harness.
add_library(backend_tests OBJECT
  backend_test.cpp bp_backend_test.cpp channel_backend_test.cpp driver_test.cpp
  glauber_backend_test.cpp known_bits_test.cpp symmetric_backend_test.cpp)
list(TRANSFORM CAVITY_RULES REPLACE ".*/(.+)\\.hpp" "\\1" OUTPUT_VARIABLE names)
list(JOIN names " " names)
set_source_files_properties(known_bits_test.cpp PROPERTIES COMPILE_DEFINITIONS CAVITY_RULES="${names}")
target_link_libraries(backend_tests PUBLIC cavity::extend GTest::gtest_main ${CAVITY_FMT})
_cavity_add_cpu_rule(backend_tests ${toys})

add_executable(cavity_tests
  channel_file_test.cpp
  checkpoint_test.cpp
  file_reading_test.cpp
  graph_file_test.cpp
  input_test.cpp
  kernel_parts_test.cpp
  machine_test.cpp
  plan_test.cpp)
_cavity_add_cuda_rule(cavity_tests ${toys} ${CAVITY_CUDA_FLAVOR})
set_target_properties(cavity_tests PROPERTIES CUDA_RUNTIME_LIBRARY None)
target_link_libraries(cavity_tests PRIVATE backend_tests cavity::cavity ZLIB::ZLIB)
target_include_directories(cavity_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
gtest_discover_tests(cavity_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_subdirectory(fuzz)
# The sanitizers are for the readers and the CPU kernels. The rest would take them too long.
if(CAVITY_SANITIZE)
  return()
endif()

target_sources(cavity_tests PRIVATE
  absence_test.cpp
  bounds_test.cpp
  decision_test.cpp
  enumerate_test.cpp
  generator_test.cpp
  inference_test.cpp
  models_test.cpp
  program_test.cpp
  reconstruct_test.cpp
  sample_test.cpp
  symmetric_test.cpp
  theory_test.cpp
  threshold_test.cpp
  xorsat_test.cpp)
add_dependencies(cavity_tests cavity_program)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_test(NAME InstructionSets.ShareNoFunctions COMMAND_EXPAND_LISTS COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/isolated_symbols.sh ${CMAKE_NM} $<TARGET_OBJECTS:cavity_cpu>)
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(program $<TARGET_FILE:cavity_program>)
foreach(part tutorial commands reference)
  add_test(NAME Manual.${part} COMMAND ${here}/manual.sh ${part} ${program})
endforeach()
foreach(part killed full-disk upgraded respelled)
  add_test(NAME Resume.${part} COMMAND ${here}/resume.sh ${part} ${program})
endforeach()
add_test(NAME Build.Digest COMMAND ${here}/digest.sh)
if(CAVITY_CUDA_FLAVOR STREQUAL "device")
  add_test(NAME Build.Architectures COMMAND ${here}/architectures.sh ${CMAKE_CUDA_COMPILER})
endif()
if(CAVITY_MPIEXEC)
  add_test(NAME Resume.processes COMMAND ${here}/resume.sh processes ${program} ${CAVITY_MPIEXEC})
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_test(NAME Install.OutsideProject
    COMMAND ${here}/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()

add_subdirectory(simt)
