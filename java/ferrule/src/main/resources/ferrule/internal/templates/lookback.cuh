// Gives each block the fold of all the blocks before it, in one pass: Merrill and Garland's decoupled look-back.
//
// The board starts as zeros. Its first word hands out turns, so that a block only ever waits for blocks that already
// run. Then each turn has a word for each 32 bits of its state, with the status in the upper half. A word is read and
// written whole, so no fence is needed; a state whose words disagree is being replaced, and is read again.

enum Status : u32 { MISSING, OWN, INCLUSIVE };

// How far a block looks back before it waits instead.
constexpr int TRAIL = 256;
constexpr int RETRY_NANOSECONDS = 100;
// Keeps the turns' counter apart from the states.
constexpr int FIRST_STATE = 16;

// A grid of one block needs no board.
INLINE i64 take_turn(u64* board) {
    __shared__ u32 turn;
    if (gridDim.x == 1) return 0;
    if (threadIdx.x == 0) turn = atomicAdd((u32*) board, 1);
    __syncthreads();
    return turn;
}

// Where the warp's tile starts. A block spends much of its life looking back, with no load under way, and the slowest
// load holds up every later block. So it also fetches the tile that is `ahead` elements on, for the block that gets it.
template <class C> INLINE i64 start_of_turn(const C& chain, i64 turn, int ahead) {
    const i64 start = (turn * WARPS + warp()) * TILE;
    chain.prefetch(start + ahead);
    return start;
}

template <class State> INLINE void post(u64* board, i64 turn, Status status, State state) {
    const Words<State> words = bits_as<Words<State>>(state);
#pragma unroll
    for (int i = 0; i < sizeof state / 4; i++) {
        const u64 address = address_of(board + FIRST_STATE + turn * (sizeof state / 4) + i);
        const u64 word = (u64) status << 32 | words.at[i];
        asm volatile("st" SHARED_BY_GRID ".u64 [%0], %1;" : : "l"(address), "l"(word) : "memory");
    }
}

template <class State> INLINE u32 read(const u64* board, i64 turn, State& state) {
    Words<State> words;
    u32 status = OWN | INCLUSIVE;
#pragma unroll
    for (int i = 0; i < sizeof state / 4; i++) {
        const u64 address = address_of(board + FIRST_STATE + turn * (sizeof state / 4) + i);
        u64 word;
        asm volatile("ld" SHARED_BY_GRID ".u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
        words.at[i] = (u32) word;
        status &= (u32) (word >> 32);
    }
    state = bits_as<State>(words);
    return status;
}

// Lane k reads the turn k before `nearest`. Returns how many lanes reach to the first inclusive state, or 0.
template <class State> INLINE int read_window(const u64* board, i64 nearest, bool needs_inclusive, State& state) {
    for (;;) {
        const u32 status = nearest >= lane() ? read(board, nearest - lane(), state) : INCLUSIVE;
        const u32 inclusive = __ballot_sync(ALL_LANES, status == INCLUSIVE);
        const u32 missing = __ballot_sync(ALL_LANES, status == MISSING) & (inclusive ^ (inclusive - 1));
        if (missing == 0 && (inclusive != 0 || !needs_inclusive)) return __ffs(inclusive);
#if __CUDA_ARCH__ >= 700
        __nanosleep(RETRY_NANOSECONDS);
#endif
    }
}

// For lane 0. Where it finds an inclusive state depends on timing. So an inexact fold goes on from there one turn after
// another, which gives the bits that it would get from any other.
template <class Fold> INLINE typename Fold::State earlier_turns(const Fold& fold, const u64* board, i64 turn) {
    auto state = fold.none(), before = fold.none();
    if constexpr (Fold::IS_EXACT) {
        for (i64 nearest = turn - 1, reach = 0; reach == 0; nearest -= 32) {
            reach = read_window(board, nearest, false, state);
            before = fold.join(before, reach == 0 || lane() < reach ? state : fold.none());
        }
        return warp_total(fold, before);
    } else {
        __shared__ typename Fold::State trail[TRAIL];
        int count = 0;
        for (int depth = 0; count == 0; depth += 32) {
            const int reach = read_window(board, turn - 1 - depth, depth == TRAIL - 32, state);
            trail[depth + lane()] = state;
            count = reach == 0 ? 0 : depth + reach;
        }
        __syncwarp();
        if (lane() == 0) {
            before = trail[count - 1];
#pragma unroll 4
            for (int i = count - 2; i >= 0; i--) before = fold.join(before, trail[i]);
        }
        return before;
    }
}

// All threads call it, each with its warp's total. Returns the fold of all before the warp.
template <class Fold>
INLINE typename Fold::State before_warp(const Fold& fold, u64* board, i64 turn, typename Fold::State of_warp) {
    __shared__ typename Fold::State states[WARPS];
    if (lane() == 0) states[warp()] = of_warp;
    __syncthreads();
    if (warp() == 0) {
        const auto inclusive = warp_scan(fold, lane() < WARPS ? states[lane()] : fold.none());
        const auto own = from_lane(inclusive, WARPS - 1), in_block = from_below(inclusive, 1);
        auto before = fold.none();
        if (gridDim.x > 1 && lane() == 0) post(board, turn, turn == 0 ? INCLUSIVE : OWN, own);
        if (turn > 0) {
            before = from_lane(earlier_turns(fold, board, turn), 0);
            if (lane() == 0) post(board, turn, INCLUSIVE, fold.join(before, own));
        }
        if (lane() < WARPS) states[lane()] = lane() == 0 ? before : fold.join(before, in_block);
    }
    __syncthreads();
    return states[warp()];
}
