#pragma once
#include "../base.h"
#include "factor.h"

__device__ int scaled(int value) {
    return FACTOR * value;
}
