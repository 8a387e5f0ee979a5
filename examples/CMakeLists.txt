add_executable(thresholds thresholds.cpp)
target_link_libraries(thresholds PRIVATE cavity::cavity)
add_test(NAME Examples.Thresholds COMMAND thresholds)
set_tests_properties(Examples.Thresholds PROPERTIES
  PASS_REGULAR_EXPRESSION "mean degree 8\\.3[45].*q = 3: continuous.*psi = 0\\.5(09|10)")
