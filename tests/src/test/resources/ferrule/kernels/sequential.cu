// Threads that work alone: integer algorithms and the features of C++.
#define KERNEL extern "C" __global__ void
typedef unsigned long long u64;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL crc32(const unsigned char *bytes, int length, unsigned *out) {
    unsigned crc = ~0u;
    for (int i = 0; i < length; i++) {
        crc ^= bytes[globalIndex() * length + i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    out[globalIndex()] = ~crc;
}

__device__ unsigned rotate(unsigned word, int count) { return __funnelshift_l(word, word, count); }

// Of 32-byte messages, which fit one block with their padding.
KERNEL sha1(const unsigned *messages, unsigned *digests) {
    const unsigned start[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    unsigned w[80] = {}, a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];
    for (int i = 0; i < 8; i++) w[i] = __byte_perm(messages[globalIndex() * 8 + i], 0, 0x0123);
    w[8] = 0x80000000;
    w[15] = 256;
    for (int i = 0; i < 80; i++) {
        if (i >= 16) w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
        unsigned mixed = i < 20 ? (b & c | ~b & d) + 0x5a827999 : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
            : i < 60 ? (b & c | b & d | c & d) + 0x8f1bbcdc : (b ^ c ^ d) + 0xca62c1d6;
        unsigned next = rotate(a, 5) + mixed + e + w[i];
        e = d, d = c, c = rotate(b, 30), b = a, a = next;
    }
    unsigned state[] = {a, b, c, d, e};
    for (int i = 0; i < 5; i++) digests[globalIndex() * 5 + i] = __byte_perm(start[i] + state[i], 0, 0x0123);
}

KERNEL modularPower(const u64 *bases, u64 exponent, u64 modulus, u64 *out) {
    unsigned __int128 result = 1, square = bases[globalIndex()] % modulus;
    for (; exponent > 0; exponent >>= 1, square = square * square % modulus) {
        if (exponent & 1) result = result * square % modulus;
    }
    out[globalIndex()] = result;
}

KERNEL bitFacts(const long long *in, long long *out) {
    long long x = in[globalIndex()];
    long long facts[] = {__popcll(x), __clzll(x), __ffsll(x), (long long) __brevll(x), __mul64hi(x, x ^ 5), x / -7,
        (int) x % 10, (short) x >> 3, (signed char) x * (unsigned short) x, (long long) (float) (x >> 1)};
    for (int i = 0; i < 10; i++) out[globalIndex() * 10 + i] = facts[i];
}

__device__ int commonDivisor(int a, int b) { return b == 0 ? a : commonDivisor(b, a % b); }
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

KERNEL recurse(const int *in, int2 *out) {
    out[globalIndex()] = {commonDivisor(in[globalIndex()] & 255, 360), fibonacci(in[globalIndex()] & 7)};
}

KERNEL median(const int *in, int *out) {
    int sorted[9];
    for (int i = 0; i < 9; i++) {
        int value = in[globalIndex() * 9 + i], j = i;
        for (; j > 0 && sorted[j - 1] > value; j--) sorted[j] = sorted[j - 1];
        sorted[j] = value;
    }
    out[globalIndex()] = sorted[4];
}

struct Recipe {
    signed char bias;
    double scale;
    short table[5];
    bool negate;
};

__device__ __noinline__ Recipe amended(Recipe recipe, int index) {
    recipe.table[index] += recipe.bias;
    return recipe;
}

KERNEL followRecipe(char unused, Recipe recipe, double *out) {
    Recipe own = amended(recipe, threadIdx.x % 5);
    out[threadIdx.x] = own.table[threadIdx.x / 5] * (own.negate ? -own.scale : own.scale);
}

struct Shape {
    int size;
    __device__ Shape(int size) : size(size) {}
    __device__ virtual ~Shape() {}
    __device__ virtual int area() const { return size * size; }
};

struct Triangle : Shape {
    using Shape::Shape;
    __device__ int area() const override { return Shape::area() / 2; }
};

KERNEL areas(const int *in, int *out) {
    int size = in[globalIndex()] & 1023;
    Shape *shape = size % 3 ? new Triangle(size) : new Shape(size);
    out[globalIndex()] = shape->area();
    delete shape;
}

__device__ int negated(int x) { return ~x; }
__device__ int halved(int x) { return x / 2; }
__device__ int (*operations[])(int) = {negated, halved};
__device__ int primes[] = {2, 3, 5, 7, 11, 13};
__device__ int *largerPrimes = primes + 2;

KERNEL interpret(const unsigned *programs, int *out) {
    int value = 1;
    for (unsigned program = programs[globalIndex()]; program != 0; program >>= 4) {
        switch (program & 15) {
            case 0: case 1: value = operations[program & 1](value); break;
            case 2: case 3: case 4: case 5: value += largerPrimes[program & 3]; break;
            case 6: value *= 3;
            case 7: value -= 4; break;
            case 8: value ^= "ferrule"[value & 7]; break;
            case 9: goto done;
            default: value = max(value, -value);
        }
    }
done:
    out[globalIndex()] = value;
}

__device__ __noinline__ void accumulate(int *target, const int *source) { *target += *source; }

KERNEL mixAddressSpaces(int *values) {
    __shared__ int tile[64];
    int own = 5;
    int *places[] = {&own, &tile[threadIdx.x], &values[threadIdx.x]};
    tile[threadIdx.x] = 100;
    accumulate(places[threadIdx.x % 3], places[threadIdx.x / 3 % 3]);
    values[threadIdx.x] += 2 * own + 3 * tile[threadIdx.x];
}
