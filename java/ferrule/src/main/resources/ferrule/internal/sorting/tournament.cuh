// Selects a few keys with one pass over the data. The keys are the leaves of a tree in which each node is the greatest
// of its children. The k greatest nodes of a level are all children of the k greatest of the level above, if ties go
// to the lower index, so one block can walk down to them.

INLINE Key keyOf(Order order) {
    return (Key) (order ^ (INFINITY_BITS == 0 || order & SIGN ? SIGN : LAST));
}

// Makes a level from the one below. A node has 2^fanBits children, from LOADS to 32 * LOADS.
KERNEL(MAXIMA_BLOCK) findMaxima(const Key* __restrict__ children, u64 length, u32 fanBits, Key* parents) {
    u32 lanes = (1u << fanBits) / LOADS;
    u32 member = threadIdx.x & (lanes - 1);
    u64 ofBlock = (u64) blockIdx.x * MAXIMA_BLOCK * LOADS;
    u32 last = (u32) min(length - ofBlock, (u64) MAXIMA_BLOCK * LOADS) - 1;
    u32 first = (threadIdx.x - member) * LOADS;
    Key loaded[LOADS];
    #pragma unroll
    for (int i = 0; i < LOADS; i++) {
        // Only the last node can lack children, and it does not mind seeing its last one again.
        loaded[i] = (children + ofBlock)[min(first + member + i * lanes, last)];
    }
    Order greatest = 0;
    #pragma unroll
    for (int i = 0; i < LOADS; i++) {
        greatest = max(greatest, orderOf(loaded[i]));
    }
    for (u32 distance = lanes / 2; distance != 0; distance /= 2) {
        greatest = max(greatest, __shfl_xor_sync(ALL_LANES, greatest, distance));
    }
    if (member == 0 && first <= last) {
        parents[(ofBlock + first) >> fanBits] = keyOf(greatest);
    }
}

// Writes the indexes of the block's k greatest nodes to `chosen`, in rising order. A thread brings `count` neighbours.
INLINE void chooseInBlock(const Key* nodes, u64 first, int count, u32 k, u64* chosen) {
    __shared__ u32 counters[DIGITS];
    __shared__ Threshold<u32> found;
    Order orders[LOADS];
    #pragma unroll
    for (int i = 0; i < LOADS; i++) {
        orders[i] = orderOf(i < count ? nodes[first + i] : 0);
    }
    if (threadIdx.x < DIGITS) {
        counters[threadIdx.x] = 0;
    }
    __syncthreads();

    Threshold<u32> threshold = {0, k, 0};
    u32 pass = PASSES;
    #pragma unroll 1
    while (pass != 0 && threshold.matching != threshold.wanted) {
        pass--;
        #pragma unroll
        for (int i = 0; i < LOADS; i++) {
            if (i < count && threshold.matches(orders[i], pass)) {
                atomicAdd(counters + digitOf(orders[i], pass), 1u);
            }
        }
        __syncthreads();
        if (warp() == 0) {
            threshold.narrow(counters);
            __syncwarp();
            #pragma unroll
            for (int i = 0; i < DIGITS; i += 32) {
                counters[i + lane()] = 0;
            }
            if (lane() == 0) {
                found = threshold;
            }
        }
        __syncthreads();
        threshold = found;
    }

    // One sum counts the greater nodes in its lower half, and the matching ones in its upper.
    constexpr u32 MATCHING = 1 << 16;
    u32 kinds[LOADS];
    u32 own = 0;
    #pragma unroll
    for (int i = 0; i < LOADS; i++) {
        Order digits = orders[i] >> 8 * pass;
        kinds[i] = i >= count ? 0 : digits == threshold.digits ? MATCHING : digits > threshold.digits;
        own += kinds[i];
    }
    u32 before = sumBeforeThread<WIDE_BLOCK>(own);
    #pragma unroll
    for (int i = 0; i < LOADS; i++) {
        if (kinds[i] == 1 || (kinds[i] == MATCHING && before / MATCHING < threshold.wanted)) {
            chosen[before % MATCHING + min(before / MATCHING, threshold.wanted)] = first + i;
        }
        before += kinds[i];
    }
    __syncthreads();
}

// For one block. `tree` has the levels above the keys, the top one first. That level, and the children of any k nodes,
// fit in the block's registers.
KERNEL(WIDE_BLOCK) descend(const Key* __restrict__ keys, u64 length, const Key* __restrict__ tree, int levels,
        u32 fanBits, u32 k, Key* values, u64* indexes) {
    __shared__ u64 chosen[FEW];
    __shared__ Order orders[FEW];
    u32 slot = threadIdx.x * LOADS;
    u32 parent = slot >> fanBits;
    #pragma unroll 1
    for (int level = levels; level >= 0; level--) {
        u64 nodes = ((length - 1) >> fanBits * level) + 1;
        u64 first = level == levels ? slot
                : parent < k ? (chosen[parent] << fanBits) + slot - (parent << fanBits) : nodes;
        chooseInBlock(level == 0 ? keys : tree, first, first < nodes ? (int) min(nodes - first, (u64) LOADS) : 0, k,
                chosen);
        tree += level == 0 ? 0 : nodes;
    }

    Key key = threadIdx.x < k ? keys[chosen[threadIdx.x]] : 0;
    Order own = orderOf(key);
    if (threadIdx.x < k) {
        orders[threadIdx.x] = own;
    }
    __syncthreads();
    if (threadIdx.x < k) {
        u32 place = 0;
        #pragma unroll 4
        for (u32 i = 0; i < k; i++) {
            place += orders[i] > own || (orders[i] == own && i < threadIdx.x);
        }
        values[place] = key;
        indexes[place] = chosen[threadIdx.x];
    }
}
