find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cavity_program ${sources})
set_target_properties(cavity_program PROPERTIES
  OUTPUT_NAME cavity RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(cavity_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cavity_program PRIVATE
  cavity::cavity Boost::headers CLI11::CLI11 ${CAVITY_FMT} nlohmann_json::nlohmann_json)

if(CAVITY_MPI AND NOT CAVITY_STATIC_RUNTIME)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX QUIET)
endif()
if(CAVITY_MPI AND MPI_FOUND)
  set_source_files_properties(cluster.cpp PROPERTIES COMPILE_DEFINITIONS CAVITY_MPI)
  target_link_libraries(cavity_program PRIVATE MPI::MPI_CXX)
  set(CAVITY_MPIEXEC ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
else()
  message(STATUS "cavity: building without MPI")
endif()
