# For cavity_add_rule: compiles `header` with nvcc into the library `objects`, on behalf of `target`.
include(../CavityCuda.cmake)
add_library(${objects} OBJECT)
_cavity_add_cuda_rule(${objects} "${header}" device)
set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(${objects} PRIVATE cavity::extend)
target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
