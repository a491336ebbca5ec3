package ferrule.copy;

import static ferrule.copy.Copies.*;
import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.ChildJvm;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

/** Copies on one thread do not keep another from getting memory. */
class CollectorTest {
    @Test
    void fullCollectionsRunDuringCopies() {
        // Under -Xcheck:jni no array is pinned.
        ChildJvm.of(TightHeap.class).option("-XX:-CheckJNICalls").option("-Xms128m").option("-Xmx128m")
                .option("-Xmn16m").option("-XX:-UseSerialGC").option("-XX:+UseParallelGC")
                .property("ferrule.copy.threads", "4").output();
    }

    static final class TightHeap {
        static volatile Object garbage;

        public static void main(String[] arguments) throws InterruptedException {
            CUcontext context = newContext(0);
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, 32 * MIB);
            Pointer array = Pointer.to(new float[8 * MIB]);
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Void> copier = CompletableFuture.runAsync(() -> {
                cuCtxSetCurrent(context);
                while (!done.get()) {
                    cuMemcpyHtoD(device, array, 32 * MIB);
                }
            });
            for (int i = 0; i < 8; i++) {
                Thread.sleep(120);
                // Each has room only after a full collection has removed the one before.
                for (int j = 0; j < 3; j++) {
                    garbage = new Object[12 * MIB];
                    garbage = null;
                }
            }
            done.set(true);
            copier.join();
        }
    }
}
