package ferrule.loader;

import static ferrule.internal.nvtx.AnnotationCalls.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.ProfilerRange;
import ferrule.testing.ChildJvm;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NVTX is bound by its folder alone: it is found like the others, and NVIDIA's library passes its calls on. */
@OnLinuxHost
class NvtxTest {
    @TempDir
    Path dir;

    private Path profiler() throws Exception {
        byte[] source = Files.readAllBytes(Paths.get(NvtxTest.class.getResource("profiler.c").toURI()));
        return Libraries.elf(dir.resolve("profiler.so"), new String(source, StandardCharsets.UTF_8), "-lc",
                "-I" + Paths.get(System.getProperty("ferrule.cuda.home"), "include"));
    }

    @Test
    void aProfilerSeesMarksAndRanges() throws Exception {
        String output = ChildJvm.of(NvtxTest.class).environment("NVTX_INJECTION64_PATH", profiler()).output();
        assertEquals("mark here\npush outer\npush inner\npop\npop\nstart across\nend 10000000000\ndepths 0 1 1 0",
                output.trim());
    }

    @Test
    void aProfilerSeesNamedScopesAndTheUsersRanges() throws Exception {
        String output = ChildJvm.of(Ranged.class).environment("NVTX_INJECTION64_PATH", profiler()).output();
        assertEquals("start load\nstart request\nend 10000000000\nend 10000000000", output.trim());
    }

    static final class Ranged {
        private Ranged() {
        }

        public static void main(String[] arguments) {
            ProfilerRange range = ProfilerRange.open("load");
            try (Device gpu = Device.open()) {
                gpu.scope().close();
                gpu.scope("request").close();
            }
            range.close();
            range.close();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        nvtxMarkA("here");
        String depths = nvtxRangePushA("outer") + " " + nvtxRangePushA("inner") + " " + nvtxRangePop() + " "
                + nvtxRangePop();
        long range = nvtxRangeStartA("across");
        Thread other = new Thread(() -> nvtxRangeEnd(range));
        other.start();
        other.join();
        System.out.println("depths " + depths);
    }

    @Test
    void withoutAProfilerNothingIsTrackedButArgumentsAreChecked() {
        assertTrue(nvtxRangePushA("unseen") < 0 && nvtxRangePop() < 0);
        assertEquals("nvtxMarkA: message is null",
                assertThrows(NullPointerException.class, () -> nvtxMarkA(null)).getMessage());
    }

    @Test
    void theOlderFileOfCuda12IsFoundToo() throws Exception {
        Path library = Libraries.exporting(dir.resolve("nvtx/lib/libnvToolsExt.so.1"), "nvtxRangePushA");
        ChildJvm.bare().property("ferrule.cuda.home", dir).run(Probe.class, "NVTX").cause("loaded " + library);
    }
}
