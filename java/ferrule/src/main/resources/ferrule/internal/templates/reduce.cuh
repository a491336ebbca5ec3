// Folds a pipeline into one number. The length and the grid alone decide the grouping, so each run has the same bits.

// For thread 0.
template <class Fold> INLINE typename Fold::State block_total(const Fold& fold, typename Fold::State of_warp) {
    __shared__ typename Fold::State totals[WARPS];
    if (lane() == 0) totals[warp()] = of_warp;
    __syncthreads();
    return warp() == 0 ? warp_total(fold, lane() < WARPS ? totals[lane()] : fold.none()) : of_warp;
}

// Each warp takes a run of tiles, so that the values meet in their order. For lane 0.
template <class C, class Fold> INLINE typename Fold::State in_order(const C& chain, const Fold& fold) {
    const i64 warps = (i64) gridDim.x * WARPS, share = ((chain.length() + TILE - 1) / TILE + warps - 1) / warps * TILE;
    const i64 first = ((i64) blockIdx.x * WARPS + warp()) * share, end = min(first + share, chain.length());
    auto total = fold.none();
#pragma unroll 1
    for (i64 start = first; start < end; start += TILE) {
        auto row = fold.none();
        chain.template tile<false>(opaque(start), nullptr, [&](int i, const Item& item) {
            if (item.is_kept) row = fold.add(row, item);
            if (i % PACK == PACK - 1) {
                row = warp_total(fold, row);
                if (lane() == 0) total = fold.join(total, row);
                row = fold.none();
            }
        });
    }
    return total;
}

// `found` may be null.
template <class Fold> INLINE void conclude(const Fold& fold, typename Fold::State total, void* result, i64* found) {
    const bool exists = fold.finish(total, result);
    if (found != nullptr) *found = exists;
}

// A grid of one block writes the result, and a larger one each block's part.
template <class C>
INLINE void reduce(const C& chain, void* parts, void* result, i64* found, i64 identity, int has_identity) {
    const auto fold = fold_of(chain, identity, has_identity);
    auto total = fold.none();
    if constexpr (decltype(fold)::IS_COMMUTATIVE) {
        chain.each(nullptr, [&](const Item& item) { total = fold.add(total, item); });
        total = warp_total(fold, total);
    } else {
        total = in_order(chain, fold);
    }
    total = block_total(fold, total);
    if (threadIdx.x != 0) return;
    if (gridDim.x == 1) {
        conclude(fold, total, result, found);
    } else {
        ((decltype(total)*) parts)[blockIdx.x] = total;
    }
}

// One block.
template <class C> INLINE void join_parts(const C& chain, const void* parts, int count, void* result, i64* found,
        i64 identity, int has_identity) {
    const auto fold = fold_of(chain, identity, has_identity);
    auto total = fold.none();
    const auto* states = (const decltype(total)*) parts;
    if constexpr (decltype(fold)::IS_COMMUTATIVE) {
        // The GPU idles meanwhile, so all loads of a thread are under way together.
        constexpr int AT_ONCE = 16;
#pragma unroll 1
        for (int first = threadIdx.x; first < count; first += AT_ONCE * THREADS) {
            decltype(total) loaded[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                loaded[i] = first + i * THREADS < count ? states[first + i * THREADS] : fold.none();
            }
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) total = fold.join(total, loaded[i]);
        }
    } else {
        const int share = (count + THREADS - 1) / THREADS, end = min((int) (threadIdx.x + 1) * share, count);
#pragma unroll 4
        for (int i = threadIdx.x * share; i < end; i++) total = fold.join(total, states[i]);
    }
    total = block_total(fold, warp_total(fold, total));
    if (threadIdx.x == 0) conclude(fold, total, result, found);
}

KERNEL(reduce, (void* parts, void* result, i64* found, i64 identity, int has_identity),
        (parts, result, found, identity, has_identity))
ENTRY(join_parts_checked, join_parts, false, (const void* parts, int count, void* result, i64* found, i64 identity,
        int has_identity), (parts, count, result, found, identity, has_identity))
