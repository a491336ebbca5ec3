// Integers that all threads update, in an order that cannot change the result.

constexpr int TALLY_WORDS = 8192;

// A block's own cells, if they fit. Few cells are kept in up to 32 copies, so that a warp's lanes meet in no bank.
struct SharedCells {
    u32* words;
    // The logarithm of the number of copies, or -1 if the cells do not fit.
    int spread;

    INLINE SharedCells(i64 count) {
        __shared__ u32 all[TALLY_WORDS];
        words = all;
        spread = count > TALLY_WORDS ? -1 : min(31 - __clz(TALLY_WORDS / (int) count), 5);
        if (exist()) {
            for (int i = threadIdx.x; i < (int) count << spread; i += THREADS) words[i] = 0;
        }
        __syncthreads();
    }

    INLINE bool exist() const { return spread >= 0; }
    INLINE int copies() const { return 1 << spread; }
    INLINE u32* own(u32 cell) const { return words + (cell << spread) + (lane() & (copies() - 1)); }
    // Each lane starts with another copy, and so in another bank.
    INLINE u32 copy(u32 cell, int number) const {
        return words[(cell << spread) + ((lane() + number) & (copies() - 1))];
    }
};

// Adds 64-bit numbers to cells that start as zeros. Shared memory has only 32-bit addition, so a cell has two words.
struct Totals {
    u64* cells;
    i64 count;
    SharedCells shared;

    INLINE Totals(u64* cells, i64 count) : cells(cells), count(count), shared(2 * count) {}

    INLINE void add(u32 cell, u64 amount) const {
        if (amount == 0) return;
        if (shared.exist()) {
            const u32 low = (u32) amount, high = (u32) (amount >> 32) + (atomicAdd(shared.own(2 * cell), low) > ~low);
            if (high != 0) atomicAdd(shared.own(2 * cell + 1), high);
        } else {
            atomicAdd(cells + cell, amount);
        }
    }

    INLINE void flush() const {
        __syncthreads();
        for (int cell = threadIdx.x; shared.exist() && cell < count; cell += THREADS) {
            u64 total = 0;
            for (int i = 0; i < shared.copies(); i++) {
                total += shared.copy(2 * cell, i) + ((u64) shared.copy(2 * cell + 1, i) << 32);
            }
            if (total != 0) atomicAdd(cells + cell, total);
        }
    }
};
