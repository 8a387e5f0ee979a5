add_executable(thresholds thresholds.cpp)
target_link_libraries(thresholds PRIVATE cavity::cavity)
add_test(NAME Examples.Thresholds COMMAND thresholds)
set_tests_properties(Examples.Thresholds PROPERTIES
  PASS_REGULAR_EXPRESSION "mean degree 8\\.3[45].*q = 3: continuous.*psi = 0\\.5(09|10)")

add_executable(own_rule own_rule.cpp)
target_link_libraries(own_rule PRIVATE cavity::cavity)
cavity_add_rule(own_rule diluted_core.hpp)
add_test(NAME Examples.OwnRule COMMAND own_rule)
