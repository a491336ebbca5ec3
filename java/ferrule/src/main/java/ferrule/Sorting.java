package ferrule;

import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Scopes;
import ferrule.internal.sorting.Columns;
import ferrule.internal.sorting.Selection;
import ferrule.internal.sorting.Sort;
import ferrule.internal.sorting.SortPrograms;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;

/**
 * Checks the arguments of a scope's sorts, and gives their results a type. An empty array loads its program too, so
 * that what a build records does not depend on its data.
 */
final class Sorting {
    private Sorting() {
    }

    static void sort(Instances programs, Queue scope, DeviceArray<?> keys) {
        NumberType type = usableType(scope, keys, "keys");
        keys.memory.requireWritable();
        Columns columns = new Columns(keys.memory, null);
        sortOf(programs, scope, type, 0, keys.length()).run(columns, columns);
    }

    static void sort(Instances programs, Queue scope, DeviceArray<?> keys, DeviceArray<?> values) {
        NumberType type = usableType(scope, keys, "keys");
        NumberType valueType = usableType(scope, values, "values");
        keys.memory.requireWritable();
        values.memory.requireWritable();
        if (keys.length() != values.length()) {
            throw new IllegalArgumentException("Cannot sort " + keys.length() + " keys with " + values.length()
                    + " values; each key needs one");
        }
        if (keys.memory.overlaps(values.memory)) {
            throw new IllegalArgumentException("The keys and the values of the sort overlap");
        }
        Columns columns = new Columns(keys.memory, values.memory);
        sortOf(programs, scope, type, valueType.bytes, keys.length()).run(columns, columns);
    }

    static LongArray sortedIndexes(Instances programs, Queue scope, DeviceArray<?> keys) {
        Sort sort = sortOf(programs, scope, usableType(scope, keys, "keys"), Long.BYTES, keys.length());
        Memory indexes = Allocations.onDevice(scope, keys.length() * Long.BYTES, false);
        return new LongArray(Allocations.initialized(indexes,
                () -> sort.run(new Columns(keys.memory, null), new Columns(null, indexes))));
    }

    static <T extends DeviceArray<?>> TopK<T> topK(Instances programs, Queue scope, T keys, int k) {
        NumberType type = usableType(scope, keys, "keys");
        if (k < 0) {
            throw new IllegalArgumentException("Cannot select the top " + k + "; k must not be negative");
        }
        int count = (int) Math.min(k, keys.length());
        Selection selection = new Selection(programs.load(SortPrograms.selecting(type)), scope, keys.memory,
                type.bytes, count);
        T values = TypedArrays.like(keys, scope, count);
        Memory[] indexes = new Memory[1];
        Allocations.initialized(values.memory, () -> {
            indexes[0] = Allocations.onDevice(scope, (long) count * Long.BYTES, false);
            Allocations.initialized(indexes[0], () -> selection.run(values.memory, indexes[0]));
        });
        return new TopK<>(values, new LongArray(indexes[0]));
    }

    private static NumberType usableType(Queue scope, DeviceArray<?> array, String name) {
        NumberType type = TypedArrays.typeOf(array, name);
        Scopes.requireUsable(scope, array.memory);
        return type;
    }

    private static Sort sortOf(Instances programs, Queue scope, NumberType key, int valueBytes, long length) {
        return new Sort(programs.load(SortPrograms.sorting(key, valueBytes)), scope, key.bytes, valueBytes, length);
    }
}
