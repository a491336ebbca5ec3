package ferrule.objects;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Program;
import ferrule.Source;
import ferrule.internal.compile.CacheEntry;
import ferrule.internal.compile.Compiled;
import ferrule.internal.compile.Inputs;
import ferrule.loader.OnLinuxHost;
import ferrule.testing.ChildJvm;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The entry here was written by commit 477aee2, on the simulator, with NVRTC 13.0.88 for Linux on x86_64. */
class ReleasedCacheTest {
    private static final String KEY = "75732e98b9b02de7e8dce285fc8cbdaa8764c63589b5a6b38a4fa17a5a3de8ff";
    private static final long NVRTC_TIME = 1_700_000_000_000L;

    @TempDir
    Path folder;

    @Test
    void theEntryOpensWhole() {
        Compiled compiled = CacheEntry.decode(KEY, entry());
        assertTrue(compiled.cubin.length > 0 && compiled.log.contains("\"unused\""), compiled.log);
        try (Device gpu = Device.open()) {
            DeviceArray<int[]> out = gpu.allocate(int[].class, 1);
            gpu.load(compiled.ptx.getBytes(StandardCharsets.UTF_8)).kernel(compiled.loweredNames.get("answer<7>"))
                    .launch(OnDevice.ONE, out);
            assertEquals(42, out.toArray()[0]);
        }
    }

    /** The key has NVRTC's size and time in it, so this takes a copy of the same NVRTC with the same time. */
    @Test
    @OnLinuxHost
    void theSameSourceFindsIt() throws IOException {
        for (String name : new String[] {"libnvrtc.so.13", "libnvrtc-builtins.so.13.0"}) {
            Path original = Paths.get(System.getProperty("ferrule.cuda.home"), "lib", name);
            assertTrue(Files.copy(original, folder.resolve(name)).toFile().setLastModified(NVRTC_TIME));
        }
        Files.write(folder.resolve(KEY + ".program"), entry());
        ChildJvm.of(Child.class).property("ferrule.cuda.home", folder.toString())
                .property(OnDevice.CACHE, folder.toString()).output();
    }

    private static byte[] entry() {
        return Inputs.resource(ReleasedCacheTest.class, "released-0.1.0.program");
    }

    static final class Child {
        private Child() {
        }

        public static void main(String[] args) {
            try (Device gpu = Device.open()) {
                Program program = gpu.compile(Source.of("released.cu", "#include <v.h>\n"
                        + "template <int N> __global__ void answer(int *out) { int unused; *out = N * V; }")
                        .header("v.h", "#define V 6").instantiate("answer<7>"));
                assertTrue(program.isFromCache());
                DeviceArray<int[]> out = gpu.allocate(int[].class, 1);
                program.kernel("answer<7>").launch(OnDevice.ONE, out);
                assertEquals(42, out.toArray()[0]);
            }
        }
    }
}
