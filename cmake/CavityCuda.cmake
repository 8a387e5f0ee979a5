# Turns CUDA on if there is an nvcc that knows C++20. Sets CAVITY_CUDA_FLAVOR to `device` or `absent`.
set(CAVITY_CUDA_FLAVOR absent)

if(CAVITY_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_program(CAVITY_NVCC NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(CAVITY_NVCC)
    execute_process(COMMAND ${CAVITY_NVCC} --version OUTPUT_VARIABLE nvcc_version)
    if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(CMAKE_CUDA_COMPILER ${CAVITY_NVCC} CACHE FILEPATH "nvcc" FORCE)
    endif()
  endif()
endif()

if(CAVITY_CUDA AND CMAKE_CUDA_COMPILER)
  # Machine code for the H100, and PTX that the driver compiles for any card from Turing on.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real CACHE STRING "GPU architectures")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  # CMake 3.25.1 does not know that nvcc has C++20.
  if(NOT "cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CAVITY_CUDA_FLAVOR device)
endif()
