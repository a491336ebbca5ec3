// What the lanes of a warp do together, in a block of one dimension. folds.cuh says what a Fold is.

constexpr u32 ALL_LANES = ~0u;

INLINE u32 lane() { return threadIdx.x % 32; }
INLINE u32 warp() { return threadIdx.x / 32; }

template <class To, class From> INLINE To bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> struct Words { u32 at[sizeof(T) / 4]; };

template <class T, class Move> INLINE T shuffled(T value, Move move) {
    Words<T> words = bits_as<Words<T>>(value);
#pragma unroll
    for (int i = 0; i < sizeof(T) / 4; i++) words.at[i] = move(words.at[i]);
    return bits_as<T>(words);
}
template <class T> INLINE T from_lane(T value, int source) {
    return shuffled(value, [=](u32 word) { return __shfl_sync(ALL_LANES, word, source); });
}
template <class T> INLINE T from_below(T value, int by) {
    return shuffled(value, [=](u32 word) { return __shfl_up_sync(ALL_LANES, word, by); });
}
template <class T> INLINE T from_above(T value, int by) {
    return shuffled(value, [=](u32 word) { return __shfl_down_sync(ALL_LANES, word, by); });
}

// For lane 0. The user's operator may throw, so here and below it only ever sees neighbouring runs of real values.
template <class Fold> INLINE typename Fold::State warp_total(const Fold& fold, typename Fold::State state) {
#pragma unroll
    for (int by = 1; by < 32; by *= 2) {
        const auto above = from_above(state, by);
        if (lane() % (2 * by) == 0) state = fold.join(state, above);
    }
    return state;
}

// Inclusive.
template <class Fold> INLINE typename Fold::State warp_scan(const Fold& fold, typename Fold::State state) {
#pragma unroll
    for (int by = 1; by < 32; by *= 2) {
        const auto below = from_below(state, by);
        if (lane() >= by) state = fold.join(below, state);
    }
    return state;
}
