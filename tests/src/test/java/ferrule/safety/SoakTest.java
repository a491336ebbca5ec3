package ferrule.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import ferrule.testing.NeedsGpu;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class SoakTest {
    @Test
    @Tag("soak")
    @NeedsGpu("the soak is of the real driver")
    void sixteenThreadsForAMinute() {
        assertFlat(ChildJvm.of(Soak.class, "platform", "16", "60"));
    }

    @Test
    @HostOnly
    @EnabledOnOs(value = OS.LINUX, disabledReason = "reads the resident size from /proc")
    void tenThousandVirtualThreads() throws IOException {
        assertFlat(ChildJvm.of(Soak.class, "virtual", "10000").javaHome(Jdks.from24()));
    }

    /** With the heap fixed and touched, and freed memory given back, what the process gains is live native memory. */
    private static void assertFlat(ChildJvm soak) {
        String output = soak.option("-Xms256m").option("-Xmx256m").option("-XX:+AlwaysPreTouch")
                .environment("MALLOC_MMAP_THRESHOLD_", "131072").timeout(Duration.ofMinutes(4)).output();
        List<Integer> references = new ArrayList<>();
        for (String line : output.split("\\R")) {
            if (line.startsWith("JNI global refs: ")) {
                references.add(Integer.valueOf(line.split("[ ,]")[3]));
            } else if (line.contains(" rounds: ")) {
                System.out.println(line);
            }
        }
        System.out.println("JNI global references: " + references);
        assertEquals(Soak.PHASES, references.size());
        assertEquals(references.get(Soak.WARM_PHASES - 1), references.get(Soak.PHASES - 1));
    }
}
