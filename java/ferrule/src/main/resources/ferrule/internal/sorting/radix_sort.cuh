// A radix sort by bytes, lowest first, that reads and writes the data once for each byte: the one-sweep method of
// Adinets and Merrill. A block sorts a tile by one digit in shared memory, and learns from the tiles before it where
// each digit's elements go.

constexpr int TILE = DIGITS * ITEMS;

// What a tile tells later ones of a digit is one word, so it needs no fence. Every pass overwrites every word, and so
// one bit tells this pass's words from stale ones. The first pass finds zeros.
constexpr u32 EVEN_PASS = 1u << 31;
// The count includes all earlier tiles of the launch. Sort.java keeps a launch small enough for it.
constexpr u32 CUMULATIVE = 1u << 30;
constexpr u32 COUNT = CUMULATIVE - 1;

// Counts every pass's digits, into totals[PASSES][DIGITS].
KERNEL(WIDE_BLOCK) countDigits(const Key* __restrict__ keys, u64 length, u64* totals) {
    countInBlock<PASSES * DIGITS>(totals, [=](u32* counters) {
        forEachOrder(keys, length, [=](Order order) {
            #pragma unroll
            for (int pass = 0; pass < PASSES; pass++) {
                atomicAdd(counters + pass * DIGITS + digitOf(order, pass), 1u);
            }
        });
    });
}

// Turns those totals into the place of each digit's first element. A block takes a pass.
KERNEL(DIGITS) findStarts(u64* totals) {
    u64* own = totals + blockIdx.x * DIGITS + threadIdx.x;
    *own = sumBeforeThread<DIGITS>(*own);
}

INLINE void publish(u32* word, u32 status) {
    asm volatile("st" SHARED_BY_GRID ".u32 [%0], %1;" : : "l"(address_of(word)), "r"(status) : "memory");
}

INLINE u32 observe(const u32* word) {
    u32 status;
    asm volatile("ld" SHARED_BY_GRID ".u32 %0, [%1];" : "=r"(status) : "l"(address_of(word)) : "memory");
    return status;
}

// Returns how often a digit occurs in the earlier tiles. They all have started, since tiles are handed out in order,
// and each publishes its own count before it waits for anything. Fetching several words at a time is slower.
INLINE u32 lookBack(const u32* word, int earlierTiles, u32 thisPass) {
    u32 sum = 0;
    #pragma unroll 1
    for (u32 seen = 0; earlierTiles > 0 && !(seen & CUMULATIVE); earlierTiles--) {
        word -= DIGITS;
        do {
            seen = observe(word);
        } while ((seen & EVEN_PASS) != thisPass);
        sum += seen & COUNT;
    }
    return sum;
}

INLINE u32 lanesAgreeing(u32 bit) {
    u32 lanes;
    asm volatile("{ .reg .pred on; setp.ne.u32 on, %1, 0; vote.sync.ballot.b32 %0, on, -1; @!on not.b32 %0, %0; }"
            : "=r"(lanes) : "r"(bit));
    return lanes;
}

// The lanes that have the same digit. The time of match.any grows with the number of different digits; this does not.
INLINE u32 lanesWith(u32 digit) {
    u32 peers = ALL_LANES;
    #pragma unroll
    for (u32 bit = 1; bit < DIGITS; bit *= 4) {
        u32 low = lanesAgreeing(digit & bit);
        u32 high = lanesAgreeing(digit & 2 * bit);
        // An `and` of three, which the compiler does not find here.
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(low), "r"(high));
    }
    return peers;
}

// Hides where a number came from. The compiler would otherwise keep its parts in registers, or work it out repeatedly.
INLINE u32 afresh(u32 x) {
    asm volatile("" : "+r"(x));
    return x;
}

INLINE u64 afresh(u64 x) {
    asm volatile("" : "+l"(x));
    return x;
}

// An `if` would become a branch that takes in the loads of the address, and then no two of them could overlap.
template <class T> INLINE void storeIf(bool wanted, u64 address, T x) {
    #define STORE_IF(type, operand) asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %0, 0;" \
            " @wanted st.global." type " [%1], %2; }" : : "r"((u32) wanted), "l"(address), operand)
    if constexpr (sizeof(T) == 1) {
        STORE_IF("u8", "r"((u32) x));
    } else if constexpr (sizeof(T) == 2) {
        STORE_IF("u16", "h"(x));
    } else if constexpr (sizeof(T) == 4) {
        STORE_IF("u32", "r"(x));
    } else {
        STORE_IF("u64", "l"(x));
    }
}

// A thread's ITEMS numbers of BITS bits each, in as few registers as they need.
template <int BITS> struct Packed {
    static constexpr int EACH = 32 / BITS;
    u32 words[(ITEMS + EACH - 1) / EACH];

    // In rising order of i.
    INLINE void set(int i, u32 x) {
        words[i / EACH] = i % EACH == 0 ? x : afresh(words[i / EACH] + (x << i % EACH * BITS));
    }

    INLINE u32 get(int i) const {
        return __byte_perm(words[i / EACH], 0, BITS == 8 ? 0x4440 + i % EACH : 0x4410 + i % EACH * 0x22);
    }
};

// Every 32nd element of a tile from `firstOwn` on. Only the array's last tile needs the checks.
template <class T> INLINE void loadOwn(T (&own)[ITEMS], const T* tile, int firstOwn, int count, T padding) {
    if (count == TILE) {
        #pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            own[i] = (tile + firstOwn)[i * 32];
        }
    } else {
        #pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            own[i] = i * 32 < count - firstOwn ? (tile + firstOwn)[i * 32] : padding;
        }
    }
}

// Moves one portion's elements to their places by one digit. A block has a thread for each digit. `starts` and
// `tickets` have a row for each portion, and `statuses` one for each tile.
KERNEL(DIGITS, SWEEP_BLOCKS) sweep(const Key* __restrict__ keys, const Value* __restrict__ values, Key* sortedKeys,
        Value* sortedValues, u64 length, u32 pass, u32 portion, u32 firstTile, u64* starts, u32* tickets,
        u32* statuses) {
    constexpr int WARPS = DIGITS / 32;
    __shared__ union {
        Key keys[TILE];
        Value values[TILE];
    } staged;
    // For each warp and digit: first the count, and then the next free place in the tile.
    __shared__ u32 counters[WARPS][DIGITS];
    // For each digit, from a place in the tile to that in the array.
    __shared__ u64 offsets[DIGITS];
    __shared__ u32 ticket;

    if (threadIdx.x == 0) {
        ticket = atomicAdd(tickets + portion * PASSES + pass, 1u);
    }
    #pragma unroll
    for (int w = 0; w < WARPS; w++) {
        counters[w][threadIdx.x] = 0;
    }
    __syncthreads();
    u32 tile = ticket;
    u64 first = (u64) (firstTile + tile) * TILE;
    int count = (int) min(length - first, (u64) TILE);

    // A warp takes a stretch of the tile, 32 neighbours at a time.
    int firstOwn = warp() * 32 * ITEMS + lane();
    Key ownKeys[ITEMS];
    loadOwn(ownKeys, keys + first, firstOwn, count, PADDING);
    u32* ofWarp = counters[warp()];
    Packed<8> digits;
    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        u32 digit = digitOf(orderOf(ownKeys[i]), pass);
        atomicAdd(ofWarp + digit, 1u);
        digits.set(i, digit);
    }
    __syncthreads();

    // The counts go out before the slow part, so that later tiles seldom wait. Those of the last tile include its
    // padding, and nobody reads them.
    u32 inTile = 0;
    #pragma unroll
    for (int w = 0; w < WARPS; w++) {
        inTile += counters[w][threadIdx.x];
    }
    u32 thisPass = pass % 2 == 0 ? EVEN_PASS : 0;
    u32* status = statuses + (u64) (firstTile + tile) * DIGITS + threadIdx.x;
    publish(status, thisPass | inTile);
    u32 startInTile = sumBeforeThread<DIGITS>(inTile);
    u32 next = startInTile;
    #pragma unroll
    for (int w = 0; w < WARPS; w++) {
        u32 inWarp = counters[w][threadIdx.x];
        counters[w][threadIdx.x] = next;
        next += inWarp;
    }
    __syncthreads();

    // Lanes with the same digit take neighbouring places, and the highest of them notes what is left.
    Packed<16> places;
    u32 lower = afresh(lowerLanes());
    u32 higher = afresh(~1u << lane());
    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        u32 digit = digits.get(i);
        u32 peers = lanesWith(digit);
        u32 place = ofWarp[digit] + __popc(peers & lower);
        __syncwarp();
        if ((peers & higher) == 0) {
            ofWarp[digit] = place + 1;
        }
        __syncwarp();
        staged.keys[place] = ownKeys[i];
        if (HAS_VALUES) {
            places.set(i, place);
        }
    }

    // These arrive during the look back.
    Value ownValues[ITEMS];
    if (sizeof(Value) == 8 && !values) {
        #pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            ownValues[i] = (Value) (first + firstOwn + i * 32);
        }
    } else if (HAS_VALUES) {
        loadOwn(ownValues, values + first, firstOwn, afresh((u32) count), (Value) 0);
    }

    u64* start = starts + (portion * PASSES + pass) * DIGITS + threadIdx.x;
    u64 startOfPortion = *start;
    u32 before = lookBack(status, tile, thisPass);
    publish(status, thisPass | CUMULATIVE | (before + inTile));
    offsets[threadIdx.x] = startOfPortion + before - startInTile;
    if (tile == gridDim.x - 1) {
        start[PASSES * DIGITS] = startOfPortion + before + inTile;
    }
    __syncthreads();

    // The tile is in order now, so neighbouring threads mostly write neighbouring places.
    int left = count - (int) threadIdx.x;
    int keysLeft = afresh(sortedKeys ? (u32) left : 0);
    u64 to = afresh(address_of(sortedKeys) + threadIdx.x * sizeof(Key));
    #pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        Key key = staged.keys[threadIdx.x + i * DIGITS];
        u32 digit = digitOf(orderOf(key), pass);
        storeIf(i * DIGITS < keysLeft, afresh(to + offsets[digit] * sizeof(Key)) + i * DIGITS * sizeof(Key), key);
        if (HAS_VALUES) {
            digits.set(i, digit);
        }
    }
    if (HAS_VALUES) {
        __syncthreads();
        #pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            staged.values[places.get(i)] = ownValues[i];
        }
        __syncthreads();
        to = afresh(address_of(sortedValues) + threadIdx.x * sizeof(Value));
        #pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            u64 address = afresh(to + offsets[digits.get(i)] * sizeof(Value)) + i * DIGITS * sizeof(Value);
            storeIf(i * DIGITS < left, address, staged.values[threadIdx.x + i * DIGITS]);
        }
    }
}
