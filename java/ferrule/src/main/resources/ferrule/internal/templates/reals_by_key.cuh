// Sums floating-point numbers by key. Atomic additions of doubles would round in another order at each run, so the
// values are added in fixed point, as two integers with `limb` bits each. The rest of their 64 is room for the sum.
//
// The point is placed by the greatest exponent. If that of all values leaves every one of them exact, it serves for all
// keys. Otherwise a pass finds each key's own, and a value loses only what lies two limbs below its key's greatest.

constexpr u32 NOT_FINITE = 2047;
enum Special : u32 { PLUS_INFINITY = 1, MINUS_INFINITY = 2, NOT_A_NUMBER = PLUS_INFINITY | MINUS_INFINITY };

// A finite double is significand * 2^(exponent - 1075), with its sign.
struct Parts {
    u64 significand;
    u32 exponent;
    bool is_negative;

    INLINE Parts(double value) {
        const i64 bits = __double_as_longlong(value);
        const u32 stored = bits >> 52 & 2047;
        significand = (bits & (1ll << 52) - 1) | (u64) (stored != 0) << 52;
        exponent = max(stored, 1u);
        is_negative = bits < 0;
    }

    INLINE bool has_scale() const { return exponent != NOT_FINITE && significand != 0; }
};

// Working memory, which starts as zeros.
struct Ledger {
    // The greatest exponent, and how far below NOT_FINITE + 52 the lowest bit of any value lies.
    u32* span;
    // For each key, its high limb, and after all of those the low ones.
    u64* limbs;
    u32* exponents;
    u32* specials;
    int count, limb;

    INLINE Ledger(u64* memory, int count, int limb)
            : span((u32*) memory), limbs(memory + 16), exponents((u32*) (limbs + 2ll * count)),
              specials(exponents + count), count(count), limb(limb) {}

    INLINE bool has_one_scale() const { return (int) (span[0] + span[1] + 1 - NOT_FINITE) <= 2 * limb; }
};

template <class C> INLINE void find_span(const C& chain, const Ledger& ledger) {
    __shared__ u32 span[2];
    if (threadIdx.x < 2) span[threadIdx.x] = 0;
    __syncthreads();
    u32 greatest = 0, depth = 0;
    chain.each(nullptr, [&](const Item& item) {
        const Parts parts(item.value);
        if (parts.has_scale()) {
            greatest = max(greatest, parts.exponent);
            depth = max(depth, NOT_FINITE + 52 - (parts.exponent + __ffsll(parts.significand) - 1));
        }
    });
    atomicMax(span, greatest);
    atomicMax(span + 1, depth);
    __syncthreads();
    if (threadIdx.x < 2) atomicMax(ledger.span + threadIdx.x, span[threadIdx.x]);
}

template <class C> INLINE void find_exponents(const C& chain, const int* keys, const Ledger& ledger) {
    if (ledger.has_one_scale()) return;
    const SharedCells shared(ledger.count);
    __builtin_assume(keys != nullptr);
    chain.each(keys, [&](const Item& item) {
        const Parts parts(item.value);
        if (!parts.has_scale()) return;
        if (shared.exist()) {
            atomicMax(shared.own(item.key), parts.exponent);
        } else if (parts.exponent > ((volatile u32*) ledger.exponents)[item.key]) {
            atomicMax(ledger.exponents + item.key, parts.exponent);
        }
    });
    __syncthreads();
    for (int key = threadIdx.x; shared.exist() && key < ledger.count; key += THREADS) {
        u32 greatest = 0;
        for (int i = 0; i < shared.copies(); i++) greatest = max(greatest, shared.copy(key, i));
        if (greatest != 0) atomicMax(ledger.exponents + key, greatest);
    }
}

INLINE u64 shifted_down(u64 bits, int by) { return by < 0 ? bits << -by : by < 64 ? bits >> by : 0; }

template <class C> INLINE void add_by_key(const C& chain, const int* keys, const Ledger& ledger) {
    const Totals totals(ledger.limbs, 2ll * ledger.count);
    const bool has_one_scale = ledger.has_one_scale();
    const u32 greatest = ledger.span[0];
    __builtin_assume(keys != nullptr);
    chain.each(keys, [&](const Item& item) {
        const Parts parts(item.value);
        if (parts.has_scale()) {
            const u32 scale = has_one_scale ? greatest : ledger.exponents[item.key];
            const int below_high = 53 - ledger.limb + scale - parts.exponent;
            const u64 high = shifted_down(parts.significand, below_high);
            const u64 low = shifted_down(parts.significand, below_high - ledger.limb) & (1ull << ledger.limb) - 1;
            totals.add(item.key, parts.is_negative ? 0 - high : high);
            totals.add((u32) ledger.count + item.key, parts.is_negative ? 0 - low : low);
        } else if (parts.exponent == NOT_FINITE) {
            const u32 special = item.value != item.value ? NOT_A_NUMBER
                    : parts.is_negative ? MINUS_INFINITY : PLUS_INFINITY;
            if (special & ~((volatile u32*) ledger.specials)[item.key]) atomicOr(ledger.specials + item.key, special);
        }
    });
    totals.flush();
}

template <class C> INLINE void round_sums(const C&, const Ledger& ledger, double* sums) {
    const i64 key = (i64) blockIdx.x * THREADS + threadIdx.x;
    if (key >= ledger.count) return;
    const i64 low = ledger.limbs[ledger.count + key], high = (i64) ledger.limbs[key] + (low >> ledger.limb);
    const int exponent = ledger.has_one_scale() ? ledger.span[0] : ledger.exponents[key];
    // What the conversion of the high limb rounds off joins the low one, so that the sum is not rounded twice.
    const double upper = high, fraction = ldexp((double) (low & (1ll << ledger.limb) - 1), -ledger.limb);
    const double lower = (high - (i64) upper) + fraction;
    const double infinity = __longlong_as_double(0x7ff0000000000000);
    const u32 special = ledger.specials[key];
    sums[key] = special == 0 ? ldexp(upper + lower, exponent - 1075 + 53 - ledger.limb)
            : (special & PLUS_INFINITY ? infinity : 0) - (special & MINUS_INFINITY ? infinity : 0);
}

#define LEDGER_PARAMETERS u64* memory, int count, int limb
KERNEL(find_span, (LEDGER_PARAMETERS), (Ledger(memory, count, limb)))
KERNEL(find_exponents, (LEDGER_PARAMETERS, const int* keys), (keys, Ledger(memory, count, limb)))
KERNEL(add_by_key, (LEDGER_PARAMETERS, const int* keys), (keys, Ledger(memory, count, limb)))
ENTRY(round_sums_checked, round_sums, false, (LEDGER_PARAMETERS, double* sums), (Ledger(memory, count, limb), sums))
