#include "parts/scale.h"

extern "C" __global__ void answer(int *out) {
    *out = scaled(BASE);
}
