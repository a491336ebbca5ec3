package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.CompileException;
import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Grid;
import ferrule.testing.ChildJvm;
import ferrule.testing.Kernels;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUjitInputType;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.nvptxcompiler.JNvPTXCompiler;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deeply nested code overflows no stack. Each case has a JVM of its own, and calls from a thread with a small one. */
class DeepSourceTest {
    private static final int SMALL_STACK = 160 << 10;

    @ParameterizedTest
    @CsvSource({"template, excessive recursion", "horner, gives 2001", "branches, gives 777", "nvrtc, status 0",
        "module, status 0", "library, status 0", "linker, status 0", "nvjitlink, status 0"})
    void aSmallStackWillDo(String name, String expected) {
        String output = ChildJvm.of(Child.class, name).property("ferrule.cache.mib", "0").output();
        assertTrue(output.contains(expected), output);
    }

    static final class Child {
        private Child() {
        }

        public static void main(String[] name) throws Exception {
            try (Device gpu = Device.open()) {
                // Loading classes takes more stack than calling.
                gpu.compile("__global__ void warm() {}");
                FutureTask<String> task = new FutureTask<>(() -> run(gpu, name[0]));
                new Thread(null, task, "small", SMALL_STACK).start();
                System.out.println(task.get());
            }
        }

        private static String run(Device gpu, String name) {
            switch (name) {
                case "template":
                    return assertThrows(CompileException.class, () -> gpu.compile("template <int N> struct F {"
                            + " static const int v = F<N + 1>::v; }; __device__ int x = F<0>::v;")).getMessage();
                case "horner":
                    return answer(gpu, horner(), 1);
                case "branches":
                    return answer(gpu, kernel(IntStream.range(0, 1000).mapToObj(i -> "if (x == " + i + ") *out = " + i
                            + "; else ").collect(Collectors.joining()) + "*out = -1;"), 777);
                case "nvrtc":
                    return Kernels.ptx(horner()).contains(".entry") ? "status 0" : "no kernel";
                default:
                    int[] status = {-1};
                    gpu.run(() -> status[0] = jit(name, nestedPtx()));
                    return "status " + status[0];
            }
        }

        private static int jit(String name, String text) {
            byte[] ptx = text.getBytes(StandardCharsets.US_ASCII);
            switch (name) {
                case "module":
                    return cuModuleLoadData(new CUmodule(), ptx);
                case "library":
                    CUlibrary library = new CUlibrary();
                    return cuLibraryLoadData(library, Pointer.to(ptx), null)
                            + cuLibraryGetModule(new CUmodule(), library);
                case "linker":
                    CUlinkState linker = new CUlinkState();
                    return cuLinkCreate(null, linker) + cuLinkAddData(linker, CUjitInputType.CU_JIT_INPUT_PTX,
                            Pointer.to(ptx), ptx.length, "deep", null) + cuLinkComplete(linker, new Pointer(), null)
                            + cuLinkDestroy(linker);
                default:
                    nvPTXCompilerHandle compiler = new nvPTXCompilerHandle();
                    return JNvPTXCompiler.nvPTXCompilerCreate(compiler, ptx.length, ptx)
                            + JNvPTXCompiler.nvPTXCompilerCompile(compiler, 0, null);
            }
        }

        /** A chain of calls, each of which depends on the next. */
        private static String nestedPtx() {
            StringBuilder ptx = new StringBuilder(".version 8.0\n.target sm_75\n.address_size 64\n");
            ptx.append(".func f0() { ret; }\n");
            for (int i = 1; i <= 1500; i++) {
                ptx.append(".func f").append(i).append("() { call f").append(i - 1).append("; ret; }\n");
            }
            return ptx.append(".visible .entry k() { call f1500; ret; }\n").toString();
        }

        private static String horner() {
            return kernel("*out = " + String.join("", Collections.nCopies(2000, "1 + x * (")) + "1"
                    + String.join("", Collections.nCopies(2000, ")")) + ";");
        }

        private static String kernel(String body) {
            return "__global__ void k(int x, int *out) { " + body + " }";
        }

        private static String answer(Device gpu, String source, int x) {
            DeviceArray<int[]> out = gpu.allocate(int[].class, 1);
            gpu.compile(source).kernel("k").launch(Grid.blocks(1).threads(1), x, out);
            return "gives " + out.toArray()[0];
        }
    }
}
