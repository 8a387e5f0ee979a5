find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_executable(cavity_program
  bench.cpp
  bounds.cpp
  bp.cpp
  command.cpp
  devices.cpp
  exact.cpp
  formats.cpp
  graph.cpp
  instances.cpp
  main.cpp
  options.cpp
  peel.cpp
  reconstruct.cpp
  report.cpp
  rs.cpp
  sample.cpp
  solve.cpp
  survey.cpp
  theory.cpp
  threshold.cpp)
set_target_properties(cavity_program PROPERTIES
  OUTPUT_NAME cavity RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(cavity_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cavity_program PRIVATE
  cavity::cavity CLI11::CLI11 ${CAVITY_FMT} nlohmann_json::nlohmann_json)
