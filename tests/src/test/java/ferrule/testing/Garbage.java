package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertNull;

import java.lang.ref.WeakReference;

/** Shows that Ferrule has let go of an object. */
public final class Garbage {
    private Garbage() {
    }

    /** The driver reports the end of an object's life on a thread of its own, so this allows it some time. */
    public static void assertCollected(WeakReference<?> reference) throws InterruptedException {
        for (int attempt = 0; attempt < 500 && reference.get() != null; attempt++) {
            Thread.sleep(10);
            System.gc();
        }
        assertNull(reference.get(), "the object is still held");
    }
}
