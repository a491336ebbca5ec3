package ferrule.objects;

import static org.junit.jupiter.api.Assertions.*;

import ferrule.internal.compile.Ptx;
import ferrule.testing.Kernels;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link Ptx#writtenParameters} makes of NVRTC's output. To miss a write would let two scopes race. */
class ReadOnlyParameterTest {
    private static final String HELPERS = "struct Pair { const int *in; int *out; }; __device__ const int *saved;"
            + " __device__ __noinline__ void poke(const int *p) { *(int *) p = 1; }\n";

    @ParameterizedTest
    @CsvSource(delimiter = '#', value = {
        "*a = *b; # a",
        "for (int i = threadIdx.x; i < n; i += blockDim.x) a[i] += b[i] * b[n - i]; # a",
        "a[b[threadIdx.x]] = n; # a",
        "*(int4 *) a = __ldg((const int4 *) b); # a",
        "if (a != b) printf(\"%d\", *a + *b); #",
        "*(n ? a : b) = 1; # ab",
        "for (int *p = b; p < b + n; p++) *p = *a; # b",
        "atomicAdd(b + n, *a); # b",
        "poke(b); # b",
        "saved = a; # a",
        "*(int **) a = b; # ab",
        "int *both[] = {a, b}; *both[n] = 1; # ab",
        "*(int *) __shfl_sync(~0, (long long) b, n) = *a; # b",
        "asm volatile(\"{ .reg .pred p; setp.ne.s32 p, %1, 0; @p st.u32 [%0], 1; }\" :: \"l\"(b), \"r\"(*a)); # b"})
    void aPointerIsReadOnlyOnlyIfNothingCanWriteThroughIt(String body, String expected) {
        String source = HELPERS + "extern \"C\" __global__ void before(int *a, int *b) { *a = *b = 0; }\n"
                + "extern \"C\" __global__ void k(int *a, int *b, int n) { " + body + " }";
        for (String option : new String[] {"--std=c++17", "-lineinfo"}) {
            boolean[] written = new Ptx(Kernels.ptx(source, option)).writtenParameters("k");
            assertEquals(expected == null ? "" : expected, (written[0] ? "a" : "") + (written[1] ? "b" : ""), option);
        }
        boolean[] inDebugCode = new Ptx(Kernels.ptx(source, "-G")).writtenParameters("k");
        assertTrue(expected == null || (inDebugCode[0] || !expected.contains("a"))
                && (inDebugCode[1] || !expected.contains("b")));
    }

    @Test
    void damagedTextNeverThrows() {
        String text = Kernels.ptx(OnDevice.SOURCE, "-lineinfo");
        Random random = new Random(3);
        for (int i = 0; i < 500; i++) {
            StringBuilder damaged = new StringBuilder(text);
            for (int change = 0; change < 20; change++) {
                damaged.setCharAt(random.nextInt(text.length()), "{};,:@%.[ \n(".charAt(random.nextInt(12)));
            }
            assertDoesNotThrow(() -> new Ptx(damaged.toString()).writtenParameters("saxpy"), damaged::toString);
        }
    }
}
