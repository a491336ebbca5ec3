// The element types of the typed arrays, and their values as Java has them.

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define INLINE __device__ __forceinline__

// As PTX's instructions for global memory take it.
INLINE u64 address_of(const void* global) { return __cvta_generic_to_global(global); }

// The kind of load and store through which running blocks tell each other something.
#if __CUDA_ARCH__ >= 700
#define SHARED_BY_GRID ".relaxed.gpu.global"
#else
#define SHARED_BY_GRID ".volatile.global"
#endif

struct Float16 { unsigned short bits; };
struct BFloat16 { unsigned short bits; };

INLINE int widen(signed char x) { return x; }
INLINE int widen(short x) { return x; }
INLINE int widen(int x) { return x; }
INLINE i64 widen(i64 x) { return x; }
INLINE float widen(float x) { return x; }
INLINE double widen(double x) { return x; }
INLINE float widen(BFloat16 x) { return __uint_as_float((u32) x.bits << 16); }
INLINE float widen(Float16 x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}
