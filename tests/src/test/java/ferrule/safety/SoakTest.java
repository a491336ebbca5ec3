package ferrule.safety;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import ferrule.testing.NeedsGpu;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SoakTest {
    @Test
    @Tag("soak")
    @NeedsGpu("the soak is of the real driver")
    void sixteenThreadsForAMinute() {
        assertFlat(ChildJvm.of(Soak.class, "platform", "16", "60"));
    }

    @Test
    @HostOnly
    void tenThousandVirtualThreads() throws IOException {
        assertFlat(ChildJvm.of(Soak.class, "virtual", "10000").javaHome(Jdks.from24()));
    }

    /** With the heap fixed and touched, and freed memory given back, what the process gains is live native memory. */
    private static void assertFlat(ChildJvm soak) {
        String output = soak.option("-Xms256m").option("-Xmx256m").option("-XX:+AlwaysPreTouch")
                .environment("MALLOC_MMAP_THRESHOLD_", "131072").timeout(Duration.ofMinutes(4)).output();
        System.out.print(output);
        assertTrue(output.contains("flat"), output);
    }
}
