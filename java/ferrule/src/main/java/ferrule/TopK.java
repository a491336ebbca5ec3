package ferrule;

/**
 * The greatest elements of an array, from {@link Scope#topK}. Both arrays are the scope's.
 *
 * @param <T> the array's type
 */
public final class TopK<T extends DeviceArray<?>> {
    private final T values;
    private final LongArray indexes;

    TopK(T values, LongArray indexes) {
        this.values = values;
        this.indexes = indexes;
    }

    /** Returns the elements, the greatest first. */
    public T values() {
        return values;
    }

    /** Returns where each of them is in the array. */
    public LongArray indexes() {
        return indexes;
    }
}
