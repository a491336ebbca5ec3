package ferrule.internal.curand;

import ferrule.internal.math.HandleState;
import ferrule.internal.math.LibraryContext;
import ferrule.internal.math.MemoryPlace;
import jcuda.jcurand.curandGenerator;

/** A host generator needs neither a context nor its stream, nor even a driver. */
final class Generators {
    private Generators() {
    }

    static void beforeWork(curandGenerator generator, String function) {
        if (isOnDevice(generator)) {
            HandleState.beforeWork(generator, function);
        }
    }

    static void follow(curandGenerator generator) {
        if (isOnDevice(generator)) {
            LibraryContext.follow();
        }
    }

    private static boolean isOnDevice(curandGenerator generator) {
        return HandleState.place(generator) == MemoryPlace.DEVICE;
    }
}
