# For cavity_add_rule: compiles `header` with nvcc, if there is one, into the library `objects`, on behalf of `target`.
set(CAVITY_CUDA ON)
include(../CavityCuda.cmake)
add_library(${objects} OBJECT)
_cavity_add_cuda_rule(${objects} "${header}" ${CAVITY_CUDA_FLAVOR})
set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(${objects} PRIVATE cavity::extend)
target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
