// Sums integers by key.

template <class C> INLINE void add_by_key(const C& chain, const int* keys, int count, u64* sums) {
    const Totals totals(sums, count);
    __builtin_assume(keys != nullptr);
    chain.each(keys, [&](const Item& item) { totals.add(item.key, (u64) item.value); });
    totals.flush();
}

KERNEL(add_by_key, (const int* keys, int count, u64* sums), (keys, count, sums))
