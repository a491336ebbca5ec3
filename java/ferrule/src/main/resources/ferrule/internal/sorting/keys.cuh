// What sorting and selecting share. SortPrograms.java defines Key and Value, which are unsigned and hold an element's
// bits, Order, which has at least 32, INFINITY_BITS, which is 0 for integers, and the constants of Tuning.java.

constexpr int PASSES = sizeof(Key);
constexpr Order SIGN = (Order) 1 << (8 * PASSES - 1);
constexpr Order LAST = SIGN | (SIGN - 1);
// The greatest integer, or a NaN. Its order is LAST, so a stable sort leaves it behind all real keys.
constexpr Key PADDING = (Key) (SIGN - 1);

#define KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)

// An unsigned number that compares as Arrays.sort compares the keys. All NaNs have the same.
INLINE Order orderOf(Key key) {
    Order bits = key;
    if (INFINITY_BITS == 0) {
        return bits ^ SIGN;
    }
    Order flipped = bits ^ ((0 - (bits >> (8 * PASSES - 1)) | SIGN) & LAST);
    return (bits & ~SIGN) > INFINITY_BITS ? LAST : flipped;
}

INLINE u32 digitOf(Order order, u32 pass) {
    return sizeof(Order) == 4 ? __byte_perm((u32) order, 0, 0x4440 + pass) : (u32) (order >> 8 * pass) & (DIGITS - 1);
}

INLINE u32 lowerLanes() {
    return (1u << lane()) - 1;
}

// The sum over this lane and the lower ones, for the first LANES lanes.
template <int LANES = 32, class T> INLINE T sumThroughLane(T x) {
    #pragma unroll
    for (int distance = 1; distance < LANES; distance *= 2) {
        T lower = __shfl_up_sync(ALL_LANES, x, distance);
        x += lane() >= distance ? lower : 0;
    }
    return x;
}

// The sum over the block's lower threads. A barrier must come between two calls.
template <int THREADS, class T> INLINE T sumBeforeThread(T x) {
    constexpr int WARPS = THREADS / 32;
    __shared__ T ofWarps[WARPS];
    T through = sumThroughLane(x);
    if (lane() == 31) {
        ofWarps[warp()] = through;
    }
    __syncthreads();
    T ofWarp = ofWarps[lane() % WARPS];
    return __shfl_sync(ALL_LANES, sumThroughLane<WARPS>(ofWarp) - ofWarp, warp()) + through - x;
}

// Shares the keys among a grid of any size, in no particular order.
template <class Visit> INLINE void forEachOrder(const Key* __restrict__ keys, u64 length, Visit visit) {
    constexpr int STEP = WIDE_BLOCK * LOADS;
    u64 whole = length / STEP * STEP;
    #pragma unroll 1
    for (u64 first = (u64) blockIdx.x * STEP; first < whole; first += (u64) gridDim.x * STEP) {
        Key loaded[LOADS];
        #pragma unroll
        for (int i = 0; i < LOADS; i++) {
            loaded[i] = keys[first + threadIdx.x + i * WIDE_BLOCK];
        }
        #pragma unroll
        for (int i = 0; i < LOADS; i++) {
            visit(orderOf(loaded[i]));
        }
    }
    #pragma unroll 1
    for (u64 at = whole + blockIdx.x * WIDE_BLOCK + threadIdx.x; at < length; at += gridDim.x * WIDE_BLOCK) {
        visit(orderOf(keys[at]));
    }
}

// Counts in shared memory, where `count` is given the counters, and adds the block's counts to the grid's.
template <int COUNTERS, class Count> INLINE void countInBlock(u64* totals, Count count) {
    __shared__ u32 counters[COUNTERS];
    for (u32 i = threadIdx.x; i < COUNTERS; i += WIDE_BLOCK) {
        counters[i] = 0;
    }
    __syncthreads();
    count(counters);
    __syncthreads();
    for (u32 i = threadIdx.x; i < COUNTERS; i += WIDE_BLOCK) {
        if (counters[i] != 0) {
            atomicAdd(totals + i, (u64) counters[i]);
        }
    }
}
