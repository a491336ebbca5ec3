// The ways to fold values into one. Each has a State, which `none` starts, `add` gives a later item, and `join` a later
// state. One that IS_COMMUTATIVE may be given them in another order, and one that IS_EXACT in any grouping.

constexpr bool IS_INTEGER = (Value) 0.5 == 0;

template <bool, class A, class B> struct Either { typedef A Type; };
template <class A, class B> struct Either<false, A, B> { typedef B Type; };

// Unsigned, since Java's sums wrap around.
typedef Either<IS_INTEGER, u64, double>::Type Wide;
typedef Either<sizeof(Value) == 4, int, i64>::Type Bits;

template <class T> struct Addition {
    typedef T State;
    static constexpr bool IS_COMMUTATIVE = true, IS_EXACT = (T) 0.5 == 0;

    INLINE T none() const { return 0; }
    INLINE T add(T sum, const Item& item) const { return sum + (T) item.value; }
    INLINE T join(T a, T b) const { return a + b; }
    // Writes the result, and returns whether there is one.
    INLINE bool finish(T sum, void* result) const { *(T*) result = sum; return true; }
};

typedef Addition<Wide> Sum;

struct Count : Addition<u64> {
    INLINE u64 add(u64 count, const Item&) const { return count + 1; }
};

typedef Either<IS_INTEGER && sizeof(Value) == 4, u32, Wide>::Type RunningSum;

struct PrefixSum : Addition<RunningSum> {
    // Unlike 0.0, it leaves a first value of -0.0 as it is.
    INLINE State none() const { return (State) -0.0; }
    INLINE Value value(State sum) const { return (Value) sum; }
};

struct Average {
    struct State { Wide sum; u64 count; };
    static constexpr bool IS_COMMUTATIVE = true;

    INLINE State none() const { return {0, 0}; }
    INLINE State add(State state, const Item& item) const { return {state.sum + (Wide) item.value, state.count + 1}; }
    INLINE State join(State a, State b) const { return {a.sum + b.sum, a.count + b.count}; }
    INLINE bool finish(State state, void* result) const {
        *(double*) result = (IS_INTEGER ? (double) (i64) state.sum : (double) state.sum) / (double) state.count;
        return state.count != 0;
    }
};

// As Math.min and Math.max have it: NaN wins, and -0.0 is less than 0.0. Of equal values, the first wins.
template <bool IS_MAX, bool WITH_INDEX> struct Extreme {
    typedef typename Either<WITH_INDEX, i64, int>::Type Index;
    // The index is -1 until there is a value.
    struct State { Index index; Bits rank; };
    static constexpr bool IS_COMMUTATIVE = true;
    static constexpr Bits MOST = (Bits) (~0ull >> (65 - 8 * sizeof(Bits)));

    // Turns a number's bits into an integer of the same order, and back.
    static INLINE Bits flipped(Bits bits) { return IS_INTEGER || bits >= 0 ? bits : bits ^ MOST; }
    static INLINE Bits rank(Value value) {
        const Bits rising = flipped(bits_as<Bits>(value));
        return value != value ? MOST : IS_MAX ? rising : ~rising;
    }

    INLINE State none() const { return {-1, ~MOST}; }
    INLINE State add(State best, const Item& item) const {
        const Bits own = rank(item.value);
        if (!WITH_INDEX) return {0, max(own, best.rank)};
        return own > best.rank || best.index < 0 ? State{(Index) item.index, own} : best;
    }
    INLINE State join(State a, State b) const {
        return b.rank > a.rank || (b.rank == a.rank && (u64) b.index < (u64) a.index) ? b : a;
    }
    INLINE bool finish(State best, void* result) const {
        if (WITH_INDEX) {
            *(i64*) result = best.index;
        } else {
            const Value infinity = (Value) __longlong_as_double(0x7ff0000000000000);
            const Value value = bits_as<Value>(flipped(IS_MAX ? best.rank : ~best.rank));
            *(Value*) result = IS_INTEGER || best.index >= 0 ? value : IS_MAX ? -infinity : infinity;
        }
        return best.index >= 0;
    }
};

typedef Extreme<false, false> Min;
typedef Extreme<true, false> Max;
typedef Extreme<false, true> IndexOfMin;
typedef Extreme<true, true> IndexOfMax;

// The user's operator, which need not commute.
template <class C> struct Combination {
    struct State { Value value; int exists; };
    static constexpr bool IS_COMMUTATIVE = false, IS_EXACT = false;

    const C& chain;
    State identity;

    INLINE State none() const { return {0, 0}; }
    INLINE State add(State state, const Item& item) const { return join(state, {item.value, 1}); }
    INLINE State join(State a, State b) const {
        return a.exists && b.exists ? State{chain.combine(a.value, b.value), 1} : a.exists ? a : b;
    }
    INLINE Value value(State state) const { return state.value; }
    INLINE bool finish(State state, void* result) const {
        state = join(identity, state);
        *(Value*) result = state.value;
        return state.exists;
    }
};

// The host names a fold in FOLD, or else the user's operator is meant.
template <class C> INLINE auto fold_of(const C& chain, i64 identity, int has_identity) {
#ifdef FOLD
    return FOLD();
#else
    return Combination<C>{chain, {bits_as<Value>((Bits) identity), has_identity}};
#endif
}
