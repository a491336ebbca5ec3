// Sorts a short array in two launches, with nothing to zero. An element's place in a merge is its place in its own
// run, plus the number of the other runs' elements that come before it, which binary searches find.
//
// Here and in the radix sort, null for the values means each key's index, and null for the sorted keys drops them.

INLINE bool comesBefore(Order other, Order own, bool otherIsEarlier) {
    return otherIsEarlier ? other <= own : other < own;
}

// A binary search strides by powers of two, which would all meet in one bank.
INLINE u32 acrossBanks(u32 place) {
    return place + place / 32;
}

// Sorts each run of RUN elements. It may work in place.
KERNEL(RUN) sortRuns(const Key* keys, const Value* values, Key* sortedKeys, Value* sortedValues, u32 length) {
    __shared__ Order buffers[2][RUN + RUN / 32];
    u32 first = blockIdx.x * RUN;
    u32 count = min(length - first, RUN);
    u32 at = first + threadIdx.x;
    Key key = at < length ? keys[at] : PADDING;
    Value value = HAS_VALUES && values && at < length ? values[at] : (Value) at;

    Order own = orderOf(key);
    u32 place = threadIdx.x;
    #pragma unroll 1
    for (u32 width = 1, turn = 0; width < count; width *= 2, turn ^= 1) {
        Order* orders = buffers[turn];
        orders[acrossBanks(place)] = own;
        __syncthreads();
        bool otherIsEarlier = place & width;
        u32 other = (place ^ width) & ~(width - 1);
        u32 end = other;
        #pragma unroll 1
        for (u32 step = width / 2; step != 0; step /= 2) {
            end += comesBefore(orders[acrossBanks(end + step - 1)], own, otherIsEarlier) ? step : 0;
        }
        end += comesBefore(orders[acrossBanks(end)], own, otherIsEarlier);
        place = (place & ~width) + end - other;
    }

    if (at < length && sortedKeys) {
        sortedKeys[first + place] = key;
    }
    if (at < length && HAS_VALUES) {
        sortedValues[first + place] = value;
    }
}

// Merges all runs at once. A block places 32 neighbours, and its warps share the runs to search.
KERNEL(MERGE_BLOCK) mergeRuns(const Key* __restrict__ keys, const Value* __restrict__ values, Key* sortedKeys,
        Value* sortedValues, u32 length) {
    __shared__ u32 found[MERGE_BLOCK / 32][32];
    u32 at = blockIdx.x * 32 + lane();
    Key key = at < length ? keys[at] : PADDING;
    Order own = orderOf(key);
    u32 ownRun = at / RUN * RUN;

    u32 before = 0;
    #pragma unroll 1
    for (u32 run = warp() * RUN; run < length; run += MERGE_BLOCK / 32 * RUN) {
        if (run == ownRun) {
            before += at - run;
            continue;
        }
        u32 limit = min(run + RUN, length);
        u32 end = run;
        #pragma unroll 1
        for (u32 step = RUN; step != 0; step /= 2) {
            if (end + step <= limit && comesBefore(orderOf(keys[end + step - 1]), own, run < ownRun)) {
                end += step;
            }
        }
        before += end - run;
    }
    found[warp()][lane()] = before;
    __syncthreads();

    if (warp() == 0 && at < length) {
        u32 place = 0;
        #pragma unroll
        for (int i = 0; i < MERGE_BLOCK / 32; i++) {
            place += found[i][lane()];
        }
        if (sortedKeys) {
            sortedKeys[place] = key;
        }
        if (HAS_VALUES) {
            sortedValues[place] = values[at];
        }
    }
}
