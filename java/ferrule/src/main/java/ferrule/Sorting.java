package ferrule;

import ferrule.internal.objects.Queue;
import ferrule.internal.templates.Instances;

/** Checks the arguments of a scope's sorts, and gives their results a type. */
final class Sorting {
    private Sorting() {
    }

    static void sort(Instances programs, Queue scope, DeviceArray<?> keys) {
        throw new UnsupportedOperationException();
    }

    static void sort(Instances programs, Queue scope, DeviceArray<?> keys, DeviceArray<?> values) {
        throw new UnsupportedOperationException();
    }

    static LongArray sortedIndexes(Instances programs, Queue scope, DeviceArray<?> keys) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> TopK<T> topK(Instances programs, Queue scope, T keys, int k) {
        throw new UnsupportedOperationException();
    }
}
