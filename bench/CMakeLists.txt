# For campaign.py, which builds it.
find_package(nlohmann_json CONFIG REQUIRED)
add_executable(cores EXCLUDE_FROM_ALL cores.cpp)
target_link_libraries(cores PRIVATE cavity::cavity nlohmann_json::nlohmann_json)
cavity_add_rule(cores ../examples/diluted_core.hpp)
