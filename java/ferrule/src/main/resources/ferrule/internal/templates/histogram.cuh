// Counts the values in bins of equal width. The host works out the bins per unit: `whole`, and a fraction in 128 bits
// for integers; for floating point, the bits of a double in `whole`, and in `high_fraction` those of a factor that
// keeps the distance from the low end finite.

struct Bins {
    Value low, high;
    u32 count;
    u64 whole, high_fraction, low_fraction;

    INLINE bool covers(Value value) const { return value >= low && value < high; }

    INLINE u32 of(Value value) const {
        if constexpr (!IS_INTEGER) {
            const double factor = sizeof(Value) == 4 ? 1 : __longlong_as_double(high_fraction);
            return min((u32) ((value * factor - low * factor) * __longlong_as_double(whole)), count - 1);
        } else if constexpr (sizeof(Value) == 4) {
            const u32 distance = (u32) value - (u32) low;
            const u64 carried = (u64) distance * (u32) (high_fraction >> 32) + __umulhi(distance, (u32) high_fraction);
            return distance * (u32) whole + (u32) (carried >> 32);
        } else {
            const u64 distance = (u64) value - (u64) low, middle = distance * high_fraction;
            const bool carries = middle + __umul64hi(distance, low_fraction) < middle;
            return distance * whole + __umul64hi(distance, high_fraction) + carries;
        }
    }
};

// The host sees to it that no block has 2^32 values.
template <class C> INLINE void histogram(const C& chain, u64* counts, const Bins& bins) {
    const SharedCells shared(bins.count);
    if (!shared.exist()) {
        chain.each(nullptr, [&](const Item& item) {
            if (bins.covers(item.value)) atomicAdd(counts + bins.of(item.value), 1);
        });
        return;
    }
    chain.each(nullptr, [&](const Item& item) {
        if (bins.covers(item.value)) atomicAdd(shared.own(bins.of(item.value)), 1);
    });
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < bins.count; bin += THREADS) {
        u32 count = 0;
        for (int i = 0; i < shared.copies(); i++) count += shared.copy(bin, i);
        if (count != 0) atomicAdd(counts + bin, count);
    }
}

KERNEL(histogram, (u64* counts, u32 count, i64 low, i64 high, u64 whole, u64 high_fraction, u64 low_fraction),
        (counts, Bins{bits_as<Value>((Bits) low), bits_as<Value>((Bits) high), count, whole, high_fraction,
                low_fraction}))
