// Selects any number of keys. A launch for each digit finds the threshold. Then each warp takes a stretch of the keys,
// counts those above and at the threshold, and in a last launch copies them out in order. No block waits for another.

struct Tally {
    u64 greater;
    u64 equal;
};

// For a whole block: the threshold's digits from the highest down to that of `lastPass`.
INLINE Threshold<u64> thresholdFrom(const u64* totals, u32 k, int lastPass) {
    __shared__ Threshold<u64> found;
    if (warp() == 0) {
        Threshold<u64> threshold = {0, k, 0};
        #pragma unroll 1
        for (int pass = PASSES - 1; pass >= lastPass; pass--) {
            threshold.narrow(totals + pass * DIGITS);
        }
        if (lane() == 0) {
            found = threshold;
        }
    }
    __syncthreads();
    return found;
}

// Fills one row of totals[PASSES][DIGITS], after all higher ones.
KERNEL(WIDE_BLOCK) countMatches(const Key* __restrict__ keys, u64 length, u32 k, u64* totals, u32 pass) {
    Threshold<u64> threshold = thresholdFrom(totals, k, pass + 1);
    countInBlock<DIGITS>(totals + pass * DIGITS, [=](u32* counters) {
        forEachOrder(keys, length, [=](Order order) {
            if (threshold.matches(order, pass)) {
                atomicAdd(counters + digitOf(order, pass), 1u);
            }
        });
    });
}

INLINE u32 warpInGrid() {
    return blockIdx.x * (WIDE_BLOCK / 32) + warp();
}

// Visits the warp's stretch in order, with all lanes: the key, its index, and whether it is above or at the threshold.
template <class Visit> INLINE void walkStretch(const Key* __restrict__ keys, u64 length, Order threshold, Visit visit) {
    constexpr int STEP = 32 * LOADS;
    u64 stretch = ((u32) (length / (WIDE_BLOCK * LOADS)) / gridDim.x + 1) * (u64) STEP;
    u64 end = min((warpInGrid() + 1) * stretch, length);
    #pragma unroll 1
    for (u64 first = warpInGrid() * stretch; first < end; first += STEP) {
        int left = (int) min(end - first, (u64) STEP) - (int) lane();
        Key loaded[LOADS];
        #pragma unroll
        for (int i = 0; i < LOADS; i++) {
            loaded[i] = i * 32 < left ? keys[first + lane() + i * 32] : 0;
        }
        #pragma unroll
        for (int i = 0; i < LOADS; i++) {
            Order order = orderOf(loaded[i]);
            visit(loaded[i], first + lane() + i * 32, i * 32 < left && order > threshold,
                    i * 32 < left && order == threshold);
        }
    }
}

INLINE Tally sumOverWarp(Tally own) {
    #pragma unroll 1
    for (int distance = 16; distance != 0; distance /= 2) {
        own.greater += __shfl_xor_sync(ALL_LANES, own.greater, distance);
        own.equal += __shfl_xor_sync(ALL_LANES, own.equal, distance);
    }
    return own;
}

// `ofBlocks` starts as zeros.
KERNEL(WIDE_BLOCK) countChosen(const Key* __restrict__ keys, u64 length, u32 k, const u64* totals, Tally* ofBlocks,
        Tally* ofWarps) {
    u32 greater = 0;
    u32 equal = 0;
    walkStretch(keys, length, thresholdFrom(totals, k, 0).digits, [&](Key, u64, bool isGreater, bool isEqual) {
        greater += isGreater;
        equal += isEqual;
    });
    Tally tally = sumOverWarp({greater, equal});
    if (lane() == 0) {
        ofWarps[warpInGrid()] = tally;
        atomicAdd(&ofBlocks[blockIdx.x].greater, tally.greater);
        atomicAdd(&ofBlocks[blockIdx.x].equal, tally.equal);
    }
}

// Writes the chosen keys by falling index, so that a stable sort and a reversal leave equal ones by rising index.
KERNEL(WIDE_BLOCK) gatherChosen(const Key* __restrict__ keys, u64 length, u32 k, const u64* totals,
        const Tally* ofBlocks, const Tally* ofWarps, Key* values, u64* indexes) {
    Threshold<u64> threshold = thresholdFrom(totals, k, 0);
    Tally before = lane() < warp() ? ofWarps[warpInGrid() - warp() + lane()] : Tally{0, 0};
    #pragma unroll 1
    for (u32 block = lane(); block < blockIdx.x; block += 32) {
        before.greater += ofBlocks[block].greater;
        before.equal += ofBlocks[block].equal;
    }
    before = sumOverWarp(before);
    Tally own = ofWarps[warpInGrid()];
    if (own.greater == 0 && (own.equal == 0 || before.equal >= threshold.wanted)) {
        return;
    }

    // The greater keys fill the result from its end, and the equal ones fill its start until that has run out.
    int nextGreater = k - 1 - (u32) before.greater;
    int nextEqual = (int) (threshold.wanted - min(before.equal, threshold.wanted)) - 1;
    walkStretch(keys, length, threshold.digits, [&](Key key, u64 index, bool isGreater, bool isEqual) {
        u32 greater = __ballot_sync(ALL_LANES, isGreater);
        u32 equal = __ballot_sync(ALL_LANES, isEqual);
        int place = (isGreater ? nextGreater : nextEqual) - __popc((isGreater ? greater : equal) & lowerLanes());
        if ((isGreater || isEqual) && place >= 0) {
            values[place] = key;
            indexes[place] = index;
        }
        nextGreater -= __popc(greater);
        nextEqual = max(nextEqual - __popc(equal), -1);
    });
}

template <class T> INLINE void swap(T& a, T& b) {
    T was = a;
    a = b;
    b = was;
}

KERNEL(WIDE_BLOCK) reverse(Key* values, u64* indexes, u32 k) {
    u32 at = blockIdx.x * WIDE_BLOCK + threadIdx.x;
    if (at < k / 2) {
        swap(values[at], values[k - 1 - at]);
        swap(indexes[at], indexes[k - 1 - at]);
    }
}
