// Finds the k-th greatest key digit by digit, highest first, from counts of the keys that match so far.

template <class Count> struct Threshold {
    // The digits that are known. The keys that start with greater ones are chosen.
    Order digits;
    // How many of the keys that start with these are chosen too, and how many there are.
    Count wanted;
    Count matching;

    // For a whole warp: adds a digit, given how many matching keys go on with each.
    INLINE void narrow(const Count* counts) {
        constexpr int EACH = DIGITS / 32;
        u32 digit = DIGITS - 1 - lane() * EACH;
        Count own[EACH];
        Count sum = 0;
        #pragma unroll
        for (int i = 0; i < EACH; i++) {
            own[i] = counts[digit - i];
            sum += own[i];
        }
        Count through = sumThroughLane(sum);
        int finder = __ffs(__ballot_sync(ALL_LANES, through >= wanted)) - 1;
        Count above = through - sum;
        Count here = own[0];
        #pragma unroll
        for (int i = 1; i < EACH; i++) {
            if (above + here < wanted) {
                above += here;
                here = own[i];
                digit--;
            }
        }
        digits = digits << 8 | __shfl_sync(ALL_LANES, digit, finder);
        wanted -= __shfl_sync(ALL_LANES, above, finder);
        matching = __shfl_sync(ALL_LANES, here, finder);
    }

    // Whether a key starts with the known digits, which are those above this pass's.
    INLINE bool matches(Order order, u32 pass) const {
        return order >> 8 * pass >> 8 == digits;
    }
};
