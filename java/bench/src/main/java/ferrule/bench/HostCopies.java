package ferrule.bench;

import ferrule.ByteArray;
import ferrule.Device;
import ferrule.Scope;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/** Large copies of the object API from and to buffers, segments and files, beside those of a Java array. */
final class HostCopies {
    private static final int BYTES = 256 << 20;
    private static final String ARRAY = "Java array";

    private HostCopies() {
    }

    static void measure(Results results) throws Exception {
        byte[] values = new byte[BYTES];
        new Random(1).nextBytes(values);
        ByteBuffer buffer = ByteBuffer.allocateDirect(BYTES);
        Object segment = Class.forName("java.lang.foreign.MemorySegment").getMethod("ofBuffer", Buffer.class)
                .invoke(null, buffer);
        Path file = Files.write(Files.createTempFile("ferrule-bench", ".bin"), values);
        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            ByteArray array = scope.copyOf(values);
            Map<String, Runnable> from = new LinkedHashMap<>();
            from.put(ARRAY, () -> array.copyTo(values));
            from.put("direct buffer", () -> array.copyTo(buffer));
            from.put("MemorySegment", () -> array.copyToSegment(segment));
            compare(results, "from device", from, scope);
            Map<String, Runnable> to = new LinkedHashMap<>();
            to.put(ARRAY, () -> array.copyFrom(values));
            to.put("direct buffer", () -> array.copyFrom(buffer));
            to.put("MemorySegment", () -> array.copyFromSegment(segment));
            to.put("cached file", () -> array.copyFrom(file, 0));
            compare(results, "to device", to, scope);
        } finally {
            Files.delete(file);
        }
    }

    private static void compare(Results results, String way, Map<String, Runnable> copies, Scope scope)
            throws Exception {
        Rounds rounds = new Rounds();
        copies.forEach((name, copy) -> rounds.add(name, () -> Rounds.nanosEach(1, () -> {
            copy.run();
            scope.synchronize();
        })));
        Map<String, Double> times = rounds.medians(5, 15);
        double ofArray = times.remove(ARRAY);
        times.forEach((name, time) -> {
            Map<String, Double> values = new LinkedHashMap<>();
            values.put(ARRAY, ofArray);
            values.put(Row.FERRULE, time);
            results.add(new Row("256 MiB " + name + " " + way, ARRAY, Target.times(1.25), values));
        });
    }
}
