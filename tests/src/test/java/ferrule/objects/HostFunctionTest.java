package ferrule.objects;

import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Program;
import ferrule.internal.core.Waits;
import ferrule.internal.objects.Resource;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host function holds up its stream, so nothing that it does may wait for that stream. */
class HostFunctionTest extends OnDevice {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatItClosesIsReleasedAfterwards(boolean anotherThreadWaits) throws Exception {
        DeviceArray<byte[]> array = gpu.allocate(byte[].class, 1 << 20);
        Program program = gpu.compile(SOURCE);
        CUmodule module = program.handle();
        DeviceStream stream = gpu.newStream();
        CompletableFuture<Void> start = stall(stream);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        enqueue(gpu, stream, () -> {
            array.close();
            program.close();
            closed.complete(null);
        });
        CompletableFuture<Void> waiter = anotherThreadWaits ? CompletableFuture.runAsync(stream::synchronize) : closed;
        Thread.sleep(100);
        start.complete(null);
        CompletableFuture.allOf(closed, waiter).get(20, TimeUnit.SECONDS);
        assertClosed(array::toArray);
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> gpu.run(() -> {
            Waits.until(() -> gpu.memoryUsage().inUse() == 0, 1000);
            Waits.until(() -> Resource.isDestroyed(module), 1000);
        }));
    }

    @Test
    void itCanCloseItsOwnStreamAndDevice() throws Exception {
        Device device = Device.open();
        DeviceStream stream = device.newStream();
        CUstream handle = stream.handle();
        enqueue(device, stream, () -> {
            stream.close();
            device.close();
        });
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> Waits.until(() -> Resource.isDestroyed(handle), 1000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "synchronize", "late"})
    void itCanExitWhileAHookUsesTheDevice(String how) {
        Child.Result result = ChildJvm.of(Exit.class, how).timeout(Duration.ofSeconds(30)).run();
        assertEquals(3, result.exitCode, result.output);
        assertTrue(result.output.contains("the hook has ended"), result.output);
        assertEquals(how.equals("synchronize"), result.output.contains("has called System.exit"), result.output);
    }

    private static void enqueue(Device device, DeviceStream stream, Runnable function) {
        CUstream handle = stream.handle();
        device.run(() -> assertEquals(0, cuLaunchHostFunc(handle, data -> function.run(), null)));
    }

    static final class Exit {
        private Exit() {
        }

        public static void main(String[] how) {
            Device device = Device.open();
            DeviceStream stream = device.newStream();
            device.allocate(int[].class, 8);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try (Device closing = device) {
                    if (how[0].equals("synchronize")) {
                        closing.synchronize();
                    }
                } catch (IllegalStateException e) {
                    System.out.println(e.getMessage());
                }
                System.out.println("the hook has ended");
            }));
            enqueue(device, stream, () -> {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
                System.exit(3);
            });
            if (how[0].equals("late")) {
                // The hook is then waiting already when the host function exits.
                System.exit(3);
            }
            stream.synchronize();
        }
    }
}
