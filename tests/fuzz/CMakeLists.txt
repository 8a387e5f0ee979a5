# Every build compiles the fuzz target, so that it cannot fall behind the readers.
add_library(fuzz_target OBJECT readers.cpp)
target_link_libraries(fuzz_target PUBLIC cavity::extend cavity::cavity GTest::gtest ${CAVITY_FMT})

if(CAVITY_SANITIZE)
  add_executable(cavity_fuzz)
  target_link_libraries(cavity_fuzz PRIVATE fuzz_target)
  add_dependencies(cavity_fuzz cavity_tests)
  # The target pretends to a small machine, which refuses a header with a billion vertices.
  target_link_options(cavity_fuzz PRIVATE
    -fsanitize=fuzzer LINKER:--wrap=_ZN6cavity7kernels3cpu12memory_bytesEv)
endif()
