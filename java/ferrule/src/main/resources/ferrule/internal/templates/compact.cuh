// Writes the values that a filter keeps, in order, and how many there are. A warp gathers those of its tile in shared
// memory, so that it can write them as one run.

template <class C>
INLINE void compact(const C& chain, u64* board, int ahead, Value* results, i64 capacity, i64* count) {
    __shared__ Value gathered[WARPS][TILE];
    const i64 turn = take_turn(board), start = start_of_turn(chain, turn, ahead);
    u32 of_warp = 0;
    if (start < chain.length()) {
        Item pack[PACK];
        u32 in_pack = 0;
        chain.template tile<false>(start, nullptr, [&](int i, const Item& item) {
            pack[i % PACK] = item;
            in_pack += item.is_kept;
            if (i % PACK == PACK - 1) {
                const u32 inclusive = warp_scan(Addition<u32>(), in_pack);
                u32 at = of_warp + inclusive - in_pack;
#pragma unroll
                for (int j = 0; j < PACK; j++) {
                    if (pack[j].is_kept) gathered[warp()][at++] = pack[j].value;
                }
                of_warp += from_lane(inclusive, 31);
                in_pack = 0;
            }
        });
    }
    const i64 before = before_warp(Addition<u64>(), board, turn, of_warp);
    const int written = (int) max(min((i64) of_warp, capacity - before), 0ll);
#pragma unroll 4
    for (int i = lane(); i < written; i += 32) results[before + i] = gathered[warp()][i];
    if (turn == gridDim.x - 1 && threadIdx.x == THREADS - 1) *count = before + of_warp;
}

KERNEL(compact, (u64* board, int ahead, Value* results, i64 capacity, i64* count),
        (board, ahead, results, capacity, count))
