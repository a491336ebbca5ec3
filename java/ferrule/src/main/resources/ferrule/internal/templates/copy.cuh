// Writes the values of a pipeline that drops none.

template <class C> INLINE void copy(const C& chain, Value* results) {
    const i64 start = ((i64) blockIdx.x * WARPS + warp()) * TILE;
    if (start >= chain.length()) return;
    Pack<Value> values[ROWS];
    chain.template tile<false>(start, nullptr, [&](int i, const Item& item) {
        values[i / PACK].at[i % PACK] = item.value;
    });
    // In place, the last element must outlast the lanes that it stands in for.
    __syncwarp();
    store_tile(results + start, chain.last_in_tile(start), values);
}

KERNEL(copy, (Value* results), (results))
