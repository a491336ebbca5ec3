package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class DeviceQueryTest {
    @Test
    void describesTheFirstDevice() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        DeviceQuery.describeDevices(new PrintStream(text, true, "UTF-8"));

        assertLinesMatch(
                Arrays.asList(
                        "CUDA \\d\\d\\.\\d driver, devices: [1-9]\\d*",
                        "Device 0: \\p{Print}+",
                        "  Compute capability: +\\d+\\.\\d",
                        "  Memory: +[1-9]\\d+ MiB",
                        "  Multiprocessors: +[1-9]\\d*",
                        "  Warp size: +32",
                        "  Threads per block: +1024",
                        "  Shared memory per block: 48 KiB"),
                Arrays.asList(text.toString("UTF-8").split("\\R")).subList(0, 8));
    }
}
