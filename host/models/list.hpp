// The one list of models. Each entry `x` has a `describe_x()`, in its own file.
#pragma once

#define CAVITY_MODELS(MODEL) \
  MODEL(potts)               \
  MODEL(coloring)            \
  MODEL(ising)               \
  MODEL(hard_core)           \
  MODEL(channel)             \
  MODEL(block_model)         \
  MODEL(ksat)                \
  MODEL(nae)                 \
  MODEL(xorsat)              \
  MODEL(ldpc)                \
  MODEL(factors)
