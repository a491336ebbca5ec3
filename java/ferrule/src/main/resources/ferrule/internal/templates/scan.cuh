// Writes each value folded with all before it. A warp has one tile, which stays in its registers.

template <class C> INLINE void scan(const C& chain, u64* board, int ahead, Value* results) {
    const auto fold = fold_of(chain, 0, false);
    typedef decltype(fold.none()) State;
    const i64 turn = take_turn(board), start = start_of_turn(chain, turn, ahead);
    const bool has_tile = start < chain.length();
    Pack<Value> values[ROWS];
    State before_pack[ROWS], of_warp = fold.none(), row = fold.none();
    if (has_tile) {
        chain.template tile<false>(start, nullptr, [&](int i, const Item& item) {
            values[i / PACK].at[i % PACK] = item.value;
            if (item.is_kept) row = fold.add(row, item);
            if (i % PACK == PACK - 1) {
                row = warp_scan(fold, row);
                const State below = from_below(row, 1);
                before_pack[i / PACK] = lane() == 0 ? of_warp : fold.join(of_warp, below);
                of_warp = fold.join(of_warp, from_lane(row, 31));
                row = fold.none();
            }
        });
    }
    const State before = before_warp(fold, board, turn, of_warp);
    if (!has_tile) return;
    const int last = chain.last_in_tile(start);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        Value& value = values[i / PACK].at[i % PACK];
        if (i % PACK == 0) row = fold.join(before, before_pack[i / PACK]);
        if (decltype(fold)::IS_COMMUTATIVE || offset_in_tile(i) <= last) row = fold.add(row, {0, value});
        value = fold.value(row);
    }
    store_tile(results + start, last, values);
}

KERNEL(scan, (u64* board, int ahead, Value* results), (board, ahead, results))
