//> divide
template <class T> __device__ inline T divide(T a, T b) { return b == -1 ? (T)(0 - (u64)a) : a / b; }
//> remainder
template <class T> __device__ inline T remainder(T a, T b) { return b == -1 ? 0 : a % b; }
//> negate
// In one instruction, ptxas may move the negation past a later shift, and compute -(a >> k) for -a >> k.
__device__ inline int negate(int a) {
    asm("not.b32 %0, %0; add.s32 %0, %0, 1;" : "+r"(a));
    return a;
}
__device__ inline i64 negate(i64 a) {
    asm("not.b64 %0, %0; add.s64 %0, %0, 1;" : "+l"(a));
    return a;
}
//> shift_right
// It ends as the same instruction as >>, but too late for ptxas to move a negation past it, which is wrong.
__device__ inline int shift_right(int a, int distance) {
    asm("{ .reg .b32 low; .reg .b64 wide; mov.b64 wide, {%0, %0}; shr.s64 wide, wide, %1; mov.b64 {low, %0}, wide; }"
        : "+r"(a) : "r"(distance));
    return a;
}
//> floor_mod
template <class T> __device__ inline T floor_mod(T a, T b) {
    T rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}
//> absolute
template <class T> __device__ inline T absolute(T a) { return a < 0 ? (T)(0 - (u64)a) : a; }
//> order
template <class T> __device__ inline int order(T a, T b, int if_nan) {
    return a < b ? -1 : a > b ? 1 : a == b ? 0 : if_nan;
}
//> to_int
// The instruction saturates as Java does. Only from float does it also give 0 for NaN.
__device__ inline int to_int(float x) {
    int result;
    asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(result) : "f"(x));
    return result;
}
__device__ inline int to_int(double x) {
    int result;
    asm("cvt.rzi.s32.f64 %0, %1;" : "=r"(result) : "d"(x));
    return x == x ? result : 0;
}
//> to_long
__device__ inline i64 to_long(float x) {
    i64 result;
    asm("cvt.rzi.s64.f32 %0, %1;" : "=l"(result) : "f"(x));
    return x == x ? result : 0;
}
__device__ inline i64 to_long(double x) {
    i64 result;
    asm("cvt.rzi.s64.f64 %0, %1;" : "=l"(result) : "d"(x));
    return x == x ? result : 0;
}
//> minimum
// NaN wins, and -0 is less than +0.
__device__ inline double minimum(double a, double b) {
    return a == b ? __longlong_as_double(__double_as_longlong(a) | __double_as_longlong(b)) : a < b || a != a ? a : b;
}
__device__ inline float minimum(float a, float b) {
#if __CUDA_ARCH__ >= 800
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a == b ? __int_as_float(__float_as_int(a) | __float_as_int(b)) : a < b || a != a ? a : b;
#endif
}
//> maximum
// NaN wins, and +0 is greater than -0.
__device__ inline double maximum(double a, double b) {
    return a == b ? __longlong_as_double(__double_as_longlong(a) & __double_as_longlong(b)) : a > b || a != a ? a : b;
}
__device__ inline float maximum(float a, float b) {
#if __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a == b ? __int_as_float(__float_as_int(a) & __float_as_int(b)) : a > b || a != a ? a : b;
#endif
}
//> power
__device__ inline double power(double x, double y) {
    // C gives 1 here.
    if (fabs(x) == 1 && !isfinite(y)) return __longlong_as_double(0x7ff8000000000000);
    // Java promises the exact power of whole numbers if a double can hold it. Then each step is exact too.
    if (x == rint(x) && y == rint(y) && fabs(y) <= 1074) {
        double base = y < 0 ? 1 / x : x, result = 1;
        bool exact = y >= 0 || fma(base, x, -1.0) == 0;
        for (int n = (int)fabs(y); exact; n >>= 1) {
            double factor = n & 1 ? base : 1, product = result * factor, square = base * base;
            exact = fma(result, factor, -product) == 0;
            if (exact && n < 2) return product;
            exact &= fma(base, base, -square) == 0;
            result = product;
            base = square;
        }
    }
    return pow(x, y);
}
//> trailing_zeros
__device__ inline int trailing_zeros(int x) { return __clz(__brev(x)); }
__device__ inline int trailing_zeros(i64 x) { return __clzll(__brevll(x)); }
//> from_float16
__device__ inline float from_float16(short bits) {
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(bits));
    return result;
}
//> to_float16
__device__ inline int to_float16(float x) {
    short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
//> to_bfloat16
__device__ inline int to_bfloat16(float x) {
    u32 bits = __float_as_uint(x);
    return x == x ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : bits >> 16 | 0x40;
}
//> fast_tanh
__device__ inline float fast_tanh(float x) {
#if __CUDA_ARCH__ >= 750
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return tanhf(x);
#endif
}
//> fast_sqrt
__device__ inline float fast_sqrt(float x) {
    asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
}
//> lane
__device__ inline int lane() {
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}
//> ballot
__device__ inline int ballot(int condition) { return __ballot_sync(~0u, condition); }
//> any
__device__ inline int any(int condition) { return __any_sync(~0u, condition) != 0; }
//> all
__device__ inline int all(int condition) { return __all_sync(~0u, condition) != 0; }
//> shuffle
template <class T> __device__ inline T shuffle(T value, int lane) { return __shfl_sync(~0u, value, lane); }
//> shuffle_up
template <class T> __device__ inline T shuffle_up(T value, int by) { return __shfl_up_sync(~0u, value, by); }
//> shuffle_down
template <class T> __device__ inline T shuffle_down(T value, int by) { return __shfl_down_sync(~0u, value, by); }
//> shuffle_xor
template <class T> __device__ inline T shuffle_xor(T value, int mask) { return __shfl_xor_sync(~0u, value, mask); }
//> Row
struct alignas(16) Row {
    void* address;
    int length;
};
//> int_limit
// An int is in bounds if, as unsigned, it is below this.
__device__ inline u32 int_limit(i64 length) { return length < 0x80000000ll ? (u32)length : 0x80000000u; }
//> copy
template <class T> __device__ inline void copy(T* to, const T* from, int count) {
    if (to <= from) {
        for (int i = 0; i < count; i++) to[i] = from[i];
    } else {
        for (int i = count - 1; i >= 0; i--) to[i] = from[i];
    }
}
//> clear
template <class T, int N> __device__ inline void clear(T (&array)[N]) {
    for (int i = 0; i < N; i++) array[i] = 0;
}
//> clear_shared
template <class T, int N> __device__ inline void clear_shared(T (&array)[N]) {
    int threads = blockDim.x * blockDim.y * blockDim.z;
#pragma unroll 1
    for (int i = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; i < N; i += threads) array[i] = 0;
}
//> relocate
template <class T, int N> __device__ inline void* relocate(void* pointer, T (&from)[N], T (&to)[N]) {
    u64 offset = (u64)pointer - (u64)from;
    if (offset >= sizeof from) return pointer;
    for (int i = 0; i < N; i++) to[i] = from[i];
    return (char*)to + offset;
}
//> Fault
struct Fault {
    int tag;
    int site;
    i64 values[7];

    __device__ bool has_happened() const { return *(const volatile int*)&tag != 0; }
    __device__ bool claim(int own) { return !has_happened() && atomicCAS(&tag, 0, own) == 0; }
};
