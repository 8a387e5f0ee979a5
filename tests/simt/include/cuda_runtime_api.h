// Thrust includes this for the toolkit's version.
#pragma once

#include <cuda_runtime.h>
