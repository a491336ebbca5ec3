package ferrule.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** The memory that this process has on Linux. */
public final class Resident {
    private Resident() {
    }

    public static long bytes() throws IOException {
        String line = Files.readAllLines(Paths.get("/proc/self/status")).stream().filter(each ->
                each.startsWith("VmRSS"))
                .findAny().get();
        return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
    }
}
