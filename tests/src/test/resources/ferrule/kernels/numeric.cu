// Floating-point kernels.
#define KERNEL extern "C" __global__ void

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL saxpy(float a, const float4 *__restrict__ x, float4 *y) {
    float4 u = x[globalIndex()], v = y[globalIndex()];
    y[globalIndex()] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
}

KERNEL dot(const double *a, const double *b, double *result) {
    double sum = a[globalIndex()] * b[globalIndex()];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xffffffffu, sum, distance);
    if (threadIdx.x % 32 == 0) atomicAdd(result, sum);
}

KERNEL matrixProduct(const float *a, const float *b, float *c, int n) {
    __shared__ float left[8][8], right[8][8];
    int column = blockIdx.x * 8 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += 8) {
        left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
        __syncthreads();
        for (int k = 0; k < 8; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL laplacian(const double *in, double *out, int n) {
    int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (min(x, min(y, z)) < 1 || max(x, max(y, z)) > n - 2) return;
    const double *p = in + (z * n + y) * n + x;
    out[p - in] = p[-1] + p[1] + p[-n] + p[n] + p[-n * n] + p[n * n] - 6 * *p;
}

__constant__ float taps[7];

KERNEL convolve(const float *in, float *out, int n) {
    float sum = 0;
    for (int k = 0; k < 7; k++) sum += taps[k] * in[min(max(globalIndex() + k - 3, 0), n - 1)];
    out[globalIndex()] = sum;
}

KERNEL softmax(const float *in, float *out) {
    __shared__ float total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    float weight = expf(in[globalIndex()]);
    atomicAdd(&total, weight);
    __syncthreads();
    out[globalIndex()] = weight / total;
}

KERNEL potential(const float3 *bodies, float *out, int n) {
    float3 own = bodies[globalIndex()];
    float sum = 0;
    for (int j = 0; j < n; j++) {
        float dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
        sum += rsqrtf(dx * dx + dy * dy + dz * dz + 0.25f);
    }
    out[globalIndex()] = sum;
}

KERNEL fourier(double2 *points) {
    __shared__ double2 data[64];
    int t = threadIdx.x;
    data[__brev(t) >> 26] = points[t];
    for (int half = 1; half < 64; half *= 2) {
        __syncthreads();
        if (t & half) continue;
        double sine, cosine;
        sincospi(-(double) (t % half) / half, &sine, &cosine);
        double2 a = data[t], b = data[t + half];
        double2 turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
        data[t] = {a.x + turned.x, a.y + turned.y};
        data[t + half] = {a.x - turned.x, a.y - turned.y};
    }
    __syncthreads();
    points[t] = data[t];
}

// The intrinsics keep the compiler from fusing, so the counts are exact.
KERNEL mandelbrot(const double2 *points, int *counts) {
    double2 c = points[globalIndex()], z = c;
    int count = 0;
    for (; count < 100 && fabs(z.x) < 2 && fabs(z.y) < 2; count++) {
        z = {__dmul_rn(z.x, z.x) - __dmul_rn(z.y, z.y) + c.x, __dmul_rn(2 * z.x, z.y) + c.y};
    }
    counts[globalIndex()] = count;
}

KERNEL encloseQuotients(const float *a, const float *b, float2 *bounds) {
    int i = globalIndex();
    bounds[i] = {__fdiv_rd(a[i], b[i]), __fdiv_ru(a[i], b[i])};
}

// Large arguments of sin and cos take the library's slow range reduction.
template <typename T> __device__ void evaluate(T x, T y, T *out) {
    T results[] = {sin(x), cos(x), tan(x), sin(x * 0x1p40f), exp(x), expm1(x), log(fabs(x)), log1p(fabs(x)),
        log10(fabs(x)), pow(fabs(x), y), atan2(x, y), asin(x / 8), acos(x / 8), sinh(x), cosh(x), tanh(x), cbrt(x),
        hypot(x, y), fmod(x, y), remainder(x, y), sqrt(fabs(x)), rint(x)};
    for (T result : results) *out++ = result;
}

KERNEL singleFunctions(const float *x, const float *y, float *out) {
    evaluate(x[globalIndex()], y[globalIndex()], out + 22 * globalIndex());
}

KERNEL doubleFunctions(const double *x, const double *y, double *out) {
    evaluate(x[globalIndex()], y[globalIndex()], out + 22 * globalIndex());
}
