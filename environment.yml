# Everything that the build and the tests need, without root. See docs/install.md.
name: cavity
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.25
  - ninja
  - gxx=13
  - cereal
  - cli11
  - eigen
  - fmt
  - gnuplot
  - gtest
  - libboost-devel
  - libhwy
  - mpich
  - nlohmann_json
  - pkg-config
  - tomlplusplus
  # Leave these out for a build with the CPU backends only, and keep cuda-cccl for the tests.
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-cccl
  - libcurand-dev
