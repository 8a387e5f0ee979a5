# `cmake --install` and CPack: the program, the library, its headers, and packages to find it by.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/cavity)

install(TARGETS cavity)
if(TARGET cavity_program)
  install(TARGETS cavity_program)
endif()
install(DIRECTORY host/include/cavity TYPE INCLUDE)
install(DIRECTORY kernels DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cavity/extend
  FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md CITATION.cff LICENSE TYPE DOC)

# With the CUDA runtime beside the library, a caller needs no toolkit.
set(CAVITY_CUDA_LIBRARIES "")
if(CAVITY_CUDA_FLAVOR STREQUAL "device")
  get_target_property(runtime CUDA::cudart_static IMPORTED_LOCATION)
  file(REAL_PATH ${runtime} runtime)
  install(FILES ${runtime} TYPE LIB RENAME libcavity_cudart.a)
  set(CAVITY_CUDA_LIBRARIES "-lcavity_cudart -ldl -lrt")
endif()

get_target_property(CAVITY_RULE_OPTIONS cavity_extend INTERFACE_COMPILE_OPTIONS)
configure_package_config_file(cmake/cavityConfig.cmake.in cavityConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(cavityConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cavityConfig.cmake ${PROJECT_BINARY_DIR}/cavityConfigVersion.cmake
  cmake/CavityAddRule.cmake cmake/CavityCuda.cmake cmake/Digest.cmake DESTINATION ${package})
install(DIRECTORY cmake/device_rule DESTINATION ${package})

file(RELATIVE_PATH CAVITY_HEADERS_FROM_LIBRARY
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cavity.pc.in cavity.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cavity.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
