// A pipeline's values: loads its source, and runs its translated lambdas on each element.
//
// The host defines SOURCE and VALUE, the types at the two ends; IS_RANGE; IS_GUARDED; THREADS; and a tile's shape.
// A tile is one warp's piece of work: ROWS rows, in each of which a lane has PACK neighbouring elements.

typedef SOURCE Source;
typedef VALUE Value;

constexpr int WARPS = THREADS / 32;
constexpr int ITEMS = ROWS * PACK;
constexpr int TILE = 32 * ITEMS;

INLINE int offset_in_tile(int item) { return (item / PACK * 32 + lane()) * PACK + item % PACK; }

template <class T> constexpr int PACK_ALIGNMENT = sizeof(T) * PACK < 16 ? sizeof(T) * PACK : 16;
template <class T> struct alignas(PACK_ALIGNMENT<T>) Pack { T at[PACK]; };
template <class T> INLINE bool is_packed(const T* array) { return (u64) array % PACK_ALIGNMENT<T> == 0; }

// A pack is read once, so it need not take room in the first-level cache.
template <class T> INLINE Pack<T> load_pack(const Pack<T>* from) {
#if __CUDA_ARCH__ >= 700
    if constexpr (sizeof(Pack<T>) == 16) {
        Words<Pack<T>> words;
        asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3]) : "l"(address_of(from)));
        return bits_as<Pack<T>>(words);
    }
#endif
    return *from;
}

// Past `last`, the last element stands in.
template <class T> INLINE void load_tile(const T* from, int last, Pack<T> (&packs)[ROWS]) {
    if (last == TILE - 1 && is_packed(from)) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) packs[row] = load_pack((const Pack<T>*) from + row * 32 + lane());
    } else {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) packs[i / PACK].at[i % PACK] = from[min(offset_in_tile(i), last)];
    }
}

// Writes no element past `last`.
template <class T> INLINE void store_tile(T* to, int last, const Pack<T> (&packs)[ROWS]) {
    if (last == TILE - 1 && is_packed(to)) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) ((Pack<T>*) to)[row * 32 + lane()] = packs[row];
    } else {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (offset_in_tile(i) <= last) to[offset_in_tile(i)] = packs[i / PACK].at[i % PACK];
        }
    }
}

// The other side of Java's class Ports. A lambda that drops its value, or fails, gives nothing.
template <class Input, bool IS_COMBINING> struct Ports {
    Input first, second;
    int own_key;
    Value value;
    bool is_given;

    INLINE int is_combining() const { return IS_COMBINING; }
    INLINE int key() const { return own_key; }
    INLINE int take_int(int port) const { return port ? second : first; }
    INLINE i64 take_long(int port) const { return port ? second : first; }
    INLINE float take_float(int port) const { return port ? second : first; }
    INLINE double take_double(int port) const { return port ? second : first; }
    template <class T> INLINE void give(T given) { value = given; is_given = true; }
};

// NVRTC takes exponential time to analyze nested min and max of a loop's counter, so a range's lambdas get no counter.
INLINE i64 opaque(i64 index) {
    if (IS_RANGE) asm("" : "+l"(index));
    return index;
}

struct Item {
    i64 index;
    Value value;
    int key;
    bool is_kept;
};

template <bool IS_FAST> struct Chain {
    Captured captured;
    const Source* source;

    INLINE i64 length() const { return captured.extent_x; }
    INLINE int last_in_tile(i64 start) const { return (int) min(length() - start, (i64) TILE) - 1; }

    // For a whole warp: has the second-level cache fetch the source of a tile.
    INLINE void prefetch(i64 start) const {
        constexpr int LINE = 64 / sizeof(Source);
        if (IS_RANGE || start + TILE > length()) return;
#pragma unroll
        for (int first = 0; first < TILE; first += 32 * LINE) {
            const int at = first + lane() * LINE;
            if (at < TILE) asm volatile("prefetch.global.L2 [%0];" : : "l"(address_of(source + start + at)));
        }
    }

    template <class P> INLINE void run(P& ports, i64 index) const {
#if IS_GUARDED
        if constexpr (IS_FAST) return captured.fast(ports, index);
#endif
        captured.checked(ports, index);
    }

    INLINE Item item(i64 index, Source element, int key) const {
        Ports<decltype(widen(element)), false> ports = {widen(element), 0, key};
        run(ports, index);
        return {index, ports.value, key, ports.is_given};
    }

    // The user's operator.
    INLINE Value combine(Value a, Value b) const {
        Ports<Value, true> ports = {a, b};
        run(ports, 0);
        return ports.value;
    }

    // Calls visit(i, item) for each of the lane's items in order. `keys` may be null. Lambdas have no effects, so
    // repeating the last element is harmless, and spares the branch that would keep their loads from overlapping.
    template <bool IS_FULL, class Visit> INLINE void tile(i64 start, const int* keys, Visit visit) const {
        const int last = IS_FULL ? TILE - 1 : last_in_tile(start);
        Pack<Source> elements[ROWS] = {};
        Pack<int> own_keys[ROWS] = {};
        if (!IS_RANGE) load_tile(source + start, last, elements);
        if (keys != nullptr) load_tile(keys + start, last, own_keys);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int offset = offset_in_tile(i);
            Item next = item(start + (IS_FULL ? offset : min(offset, last)), elements[i / PACK].at[i % PACK],
                    own_keys[i / PACK].at[i % PACK]);
            next.is_kept &= IS_FULL || offset <= last;
            visit(i, next);
        }
    }

    // Spreads all items over the grid, and calls visit(item) for those that are kept. A thread's indexes rise.
    template <class Visit> INLINE void each(const int* keys, Visit visit) const {
        const i64 threads = (i64) gridDim.x * THREADS, in_full_tiles = ITEMS == 1 ? 0 : length() / TILE * TILE;
#pragma unroll 1
        for (i64 start = ((i64) blockIdx.x * WARPS + warp()) * TILE; start < in_full_tiles; start += threads * ITEMS) {
            tile<true>(opaque(start), keys, [&](int, const Item& next) { if (next.is_kept) visit(next); });
        }
#pragma unroll 1
        for (i64 index = in_full_tiles + (i64) blockIdx.x * THREADS + threadIdx.x; index < length(); index += threads) {
            const Source element = IS_RANGE ? Source() : source[index];
            const Item next = item(opaque(index), element, keys != nullptr ? keys[index] : 0);
            if (next.is_kept) visit(next);
        }
    }
};

// Makes a kernel of a function that takes the chain first, and a second one for launches that pass the guard.
#define LIST(...) __VA_ARGS__
#define ENTRY(name, function, is_fast, parameters, arguments) \
    extern "C" __global__ void __launch_bounds__(THREADS) \
    name(CAPTURED_PARAMETERS, const Source* source, LIST parameters) { \
        function(Chain<is_fast>{{CAPTURED_ARGUMENTS}, source}, LIST arguments); \
    }
#if IS_GUARDED
#define KERNEL(name, parameters, arguments) \
    ENTRY(name##_checked, name, false, parameters, arguments) ENTRY(name##_fast, name, true, parameters, arguments)
#else
#define KERNEL(name, parameters, arguments) ENTRY(name##_checked, name, false, parameters, arguments)
#endif
