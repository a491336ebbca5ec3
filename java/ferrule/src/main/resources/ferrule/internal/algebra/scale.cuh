// Writes each ELEMENT times a factor, in place or elsewhere. A thread loads IN_THREAD of them before it stores one.

extern "C" __global__ void scale(const ELEMENT *from, ELEMENT *to, i64 length, double factor) {
    i64 start = (i64) blockIdx.x * blockDim.x * IN_THREAD + threadIdx.x;
    ELEMENT values[IN_THREAD];
#pragma unroll
    for (int i = 0; i < IN_THREAD; i++) {
        i64 at = start + i * blockDim.x;
        values[i] = at < length ? from[at] : 0;
    }
#pragma unroll
    for (int i = 0; i < IN_THREAD; i++) {
        i64 at = start + i * blockDim.x;
        if (at < length) {
            to[at] = values[i] * (ELEMENT) factor;
        }
    }
}
