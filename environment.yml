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
  - make
  - nlohmann_json
  - openmpi
  - pkg-config
  - tomlplusplus
  - zlib
  # Leave these out for a build with the CPU backends only, and keep cuda-cccl for the tests.
  # conda takes no version that the machine's driver is too old for.
  - cuda-version>=12,<13.1
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-cccl
  - libcurand-dev
