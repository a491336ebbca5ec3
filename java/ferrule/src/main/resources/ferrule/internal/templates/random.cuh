// Fills an array of ELEMENT with what RandomStream.java gives, whose arithmetic this repeats. A thread turns one block
// of the generator into 4 elements, or 2 of eight bytes, and writes them with one store.

typedef ELEMENT Element;

constexpr int IN_GROUP = sizeof(Element) == 8 ? 2 : 4;

struct alignas(IN_GROUP * sizeof(Element)) Group { Element at[IN_GROUP]; };

struct Words {
    u32 at[4];

    INLINE u64 pair(int index) const { return at[2 * index] | (u64) at[2 * index + 1] << 32; }
};

INLINE Words philox(u64 seed, u64 stream, u64 block) {
    u32 a = (u32) block, b = (u32) (block >> 32), c = (u32) stream, d = (u32) (stream >> 32);
    u32 low_key = (u32) seed, high_key = (u32) (seed >> 32);
#pragma unroll
    for (int round = 0; round < 10; round++) {
        u32 high_of_a = __umulhi(a, 0xD2511F53u), low_of_a = a * 0xD2511F53u;
        a = __umulhi(c, 0xCD9E8D57u) ^ b ^ low_key;
        b = c * 0xCD9E8D57u;
        c = high_of_a ^ d ^ high_key;
        d = low_of_a;
        low_key += 0x9E3779B9u;
        high_key += 0xBB67AE85u;
    }
    return {{a, b, c, d}};
}

INLINE float unit_float(u32 word) { return (word >> 8) * 0x1p-24f; }
INLINE double unit_double(u64 words) { return (words >> 11) * 0x1p-53; }

template <typename Integer> INLINE void uniform(Integer &to, Words words, int i) { to = (Integer) words.at[i]; }
INLINE void uniform(i64 &to, Words words, int i) { to = (i64) words.pair(i); }
INLINE void uniform(float &to, Words words, int i) { to = unit_float(words.at[i]); }
INLINE void uniform(double &to, Words words, int i) { to = unit_double(words.pair(i)); }
// The halves round down, since the nearest value may be 1.
INLINE void uniform(BFloat16 &to, Words words, int i) { to.bits = __float_as_uint(unit_float(words.at[i])) >> 16; }
INLINE void uniform(Float16 &to, Words words, int i) {
    asm("cvt.rz.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(unit_float(words.at[i])));
}

INLINE void round_to(float &to, float finite) { to = finite; }
INLINE void round_to(Float16 &to, float finite) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(finite)); }
INLINE void round_to(BFloat16 &to, float finite) {
    u32 bits = __float_as_uint(finite);
    to.bits = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <typename Narrow> INLINE void normal(Narrow *to, Words words) {
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
        float unit = (int) (words.at[i] >> 1) * 0x1p-31f + 0x1p-32f;
        float gap = 1 - unit;
        float square = gap < 0x1p-5f ? gap * (2 + gap * (1 + gap * (2.f / 3 + gap * 0.5f))) : -2 * __logf(unit);
        float radius;
        asm("sqrt.approx.f32 %0, %1;" : "=f"(radius) : "f"(square));
        float angle = (int) words.at[i + 1] * (3.14159265358979f * 0x1p-31f);
        round_to(to[i], radius * __cosf(angle));
        round_to(to[i + 1], radius * __sinf(angle));
    }
}

INLINE void normal(double *to, Words words) {
    double radius = sqrt(-2 * log(1 - unit_double(words.pair(0))));
    double sine, cosine;
    sincospi(((i64) words.pair(1) >> 11) * 0x1p-52, &sine, &cosine);
    to[0] = radius * cosine;
    to[1] = radius * sine;
}

extern "C" __global__ void fill_random(Element *array, i64 length, u64 seed, u64 stream) {
    bool is_aligned = (u64) array % sizeof(Group) == 0;
    i64 threads = (i64) gridDim.x * blockDim.x;
    for (i64 block = (i64) blockIdx.x * blockDim.x + threadIdx.x; block * IN_GROUP < length; block += threads) {
        Words words = philox(seed, stream, block);
        Group group;
#if IS_NORMAL
        normal(group.at, words);
#else
#pragma unroll
        for (int i = 0; i < IN_GROUP; i++) {
            uniform(group.at[i], words, i);
        }
#endif
        i64 start = block * IN_GROUP;
        if (is_aligned && start + IN_GROUP <= length) {
            ((Group *) array)[block] = group;
        } else {
#pragma unroll
            for (int i = 0; i < IN_GROUP; i++) {
                if (start + i < length) {
                    array[start + i] = group.at[i];
                }
            }
        }
    }
}
