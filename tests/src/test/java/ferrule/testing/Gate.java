package ferrule.testing;

import static jcuda.driver.JCudaDriver.*;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import jcuda.driver.CUstream;

/** Holds a stream back until it is opened, so that a test can see work that has not run yet. */
public final class Gate {
    private final CountDownLatch open = new CountDownLatch(1);

    public Gate(CUstream stream) {
        cuLaunchHostFunc(stream, unused -> await(), null);
        Cleanup.afterTest(this::open);
    }

    public void open() {
        open.countDown();
    }

    private void await() {
        try {
            // The limit turns a call that wrongly waits for the stream into a failure, not a hang.
            open.await(20, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
