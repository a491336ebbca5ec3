package ferrule.objects;

import static ferrule.testing.Deadlines.eventually;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Scope;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator sees: leaks, and events in a flight recording. */
class OperatingTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatLeaksIsReportedAndFreedUnlessItsAddressIsOut(boolean debug) {
        Child.Result result = ChildJvm.of(Leaking.class).property("ferrule.debug.leaks", debug).run().exitsWith(0)
                .has("the array with 4096 bytes became unreachable without being closed. Ferrule has closed it.",
                        "the array with 8192 bytes became unreachable without being closed. Memory whose address",
                        "the scope \"lost\" with 1536 bytes became unreachable").lacks("16384");
        assertEquals(debug, result.output.contains("Leaking.leak("), result.output);
        assertEquals(!debug, result.output.contains("-Dferrule.debug.leaks=true"), result.output);
    }

    static final class Leaking {
        private Leaking() {
        }

        public static void main(String[] args) {
            AtomicInteger reports = new AtomicInteger();
            Logger logger = Logger.getLogger("ferrule");
            logger.setFilter(record -> reports.incrementAndGet() > 0);
            try (Device gpu = Device.open()) {
                DeviceArray<byte[]> slice = gpu.allocate(byte[].class, 16384).slice(0, 1);
                leak(gpu);
                eventually(() -> {
                    System.gc();
                    return reports.get() == 3 && gpu.memoryUsage().inUse() == 16384 + 8192 + 512;
                });
                assertEquals(0, slice.toArray()[0], "a slice keeps its array");
                assertDoesNotThrow(() -> Thread.sleep(300), logger.getName());
            }
        }

        private static void leak(Device gpu) {
            gpu.allocate(byte[].class, 4096);
            gpu.allocate(byte[].class, 8192).address();
            Scope scope = gpu.scope("lost");
            scope.bytes(1024);
            scope.bytes(512).pointer();
        }
    }

    @Test
    void aFlightRecordingHasCompilesCopiesAndWaits(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("run.jfr");
        ChildJvm.of(Recorded.class).option("-XX:StartFlightRecording=settings=none,filename=" + file).output();
        List<?> events = (List<?>) Class.forName("jdk.jfr.consumer.RecordingFile").getMethod("readAllEvents",
                Path.class)
                .invoke(null, file);
        String text = events.toString().replaceAll("\\s+", " ");
        for (String pattern : new String[] {"ferrule.Compile \\{[^{]* source = \"\\S+\" fromCache = ",
            "ferrule.Translate \\{[^{]* body = \"\\S+Recorded\\S+\" accepted = true",
            "ferrule.Copy \\{[^{]* toDevice = true bytes = 67108864", "ferrule.Wait \\{[^{]* completed = false"}) {
            assertTrue(Pattern.compile(pattern).matcher(text).find(), pattern + " in " + text);
        }
    }

    static final class Recorded {
        private Recorded() {
        }

        public static void main(String[] args) throws InterruptedException {
            try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
                gpu.compile(OnDevice.SOURCE);
                gpu.forEach(1, i -> { });
                scope.copyOf(new byte[64 << 20]);
                CompletableFuture<Void> stall = new CompletableFuture<>();
                scope.run(stream -> JCudaDriver.cuLaunchHostFunc(stream, data -> stall.join(), null));
                assertFalse(scope.await(Duration.ofMillis(20)));
                stall.complete(null);
            }
        }
    }
}
