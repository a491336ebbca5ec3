package ferrule.testing;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** For test programs that run on Java 21 or later, but are compiled for 8. */
public final class VirtualThreads {
    private VirtualThreads() {
    }

    public static ExecutorService executor() throws ReflectiveOperationException {
        return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    }
}
