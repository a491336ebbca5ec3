package ferrule.cusolver;

import static ferrule.cusolver.Solvers.ok;
import static ferrule.safety.Refusals.assertWrong;
import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusolver.JCusolverDn.*;
import static jcuda.jcusolver.JCusolverMg.*;
import static jcuda.jcusolver.cusolverMgGridMapping.CUDALIBMG_GRID_MAPPING_COL_MAJOR;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.core.Abi;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.math.EchoedLibraries;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.jcusolver.cudaLibMgGrid;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverMgHandle;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the library sees of the Java arrays that JCuda's signatures have for other memory, and what comes back. */
@HostOnly
@WithContext
class StagingTest {
    private static final int N = 5;
    private static final int BLOCK = 2;

    private final cusolverMgHandle handle = new cusolverMgHandle();
    private final cudaLibMgMatrixDesc descriptor = new cudaLibMgMatrixDesc();
    private Pointer[] shares;

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @BeforeEach
    void describe() {
        cudaLibMgGrid grid = new cudaLibMgGrid();
        ok(cusolverMgCreate(handle));
        ok(cusolverMgDeviceSelect(handle, 2, new int[2]));
        ok(cusolverMgCreateDeviceGrid(grid, 1, 2, new int[2], CUDALIBMG_GRID_MAPPING_COL_MAJOR));
        ok(cusolverMgCreateMatrixDesc(descriptor, N, N, N, BLOCK, CUDA_R_64F, grid));
        shares = new Pointer[] {DeviceData.zeros(1024), DeviceData.zeros(1024)};
    }

    /** The first device has columns 0, 1 and 4. */
    @Test
    void eachDevicesPivotsGoThereAndBack() throws Exception {
        int[][] pivots = {{0, 0, 0, 9}, {0, 0}};
        ok(Echo.expect("cusolverMgGetrf", c -> {
            cuMemcpyHtoD(member(c[7], 0), Pointer.to(new int[] {1, 2, 5}), 3 * Integer.BYTES);
            cuMemcpyHtoD(member(c[7], 1), Pointer.to(new int[] {3, 4}), 2 * Integer.BYTES);
            return 0;
        }, () -> factor(pivots)));
        assertArrayEquals(new int[][] {{1, 2, 5, 9}, {3, 4}}, pivots);
        ok(Echo.expect("cusolverMgGetrs", c -> {
            assertArrayEquals(new int[] {1, 2, 5}, DeviceData.ints(member(c[8], 0), 3));
            assertArrayEquals(new int[] {3, 4}, DeviceData.ints(member(c[8], 1), 2));
            assertArrayEquals(new long[] {1, N, 2, 1, 1, 1, 3, CUDA_R_64F, 7},
                    new long[] {c[1], c[2], c[3], c[5], c[6], c[10], c[11], c[13], c[15]});
            return 0;
        }, () -> cusolverMgGetrs(handle, 1, N, 2, shares, 1, 1, descriptor, pivots, shares, 1, 3, descriptor,
                CUDA_R_64F, shares, 7, Pointer.to(new int[1]))));
    }

    @Test
    void everyDeviceNeedsItsShare() {
        assertWrong(() -> factor(new int[][] {new int[3]}), "cusolverMgGetrf: array_d_IPIV needs 2 elements but has 1");
        assertWrong(() -> factor(new int[2][2]), "cusolverMgGetrf: array_d_IPIV[0] needs 3 elements but has 2");
        shares[1] = Pointer.to(new double[N * N]);
        assertWrong(() -> factor(new int[2][3]), "cusolverMgGetrf: array_d_A[1] is a Java array");
        shares = new Pointer[] {shares[0]};
        assertWrong(() -> factor(new int[2][3]), "cusolverMgGetrf: array_d_A needs 2 elements but has 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Getrf", "Getrs", "Potrf", "Potrs", "Potri", "Syevd"})
    void aSizeThatNoIntHoldsIsRefused(String name) throws Exception {
        String function = "cusolverMg" + name + "_bufferSize";
        Method narrow = Signatures.overloads(function)
                .filter(it -> Arrays.asList(it.getParameterTypes()).contains(int[].class)).findAny().get();
        int[] size = new int[1];
        Object[] objects = {handle, descriptor, shares, new int[2][0], size, Pointer.to(new double[1])};
        Object[] arguments = new Object[narrow.getParameterCount()];
        Arrays.setAll(arguments, i -> Stream.of(objects).filter(narrow.getParameterTypes()[i]::isInstance).findAny()
                .orElse(100 + i));
        for (long answer : new long[] {12_345, 1L << 31}) {
            Callable<Integer> query = () -> Echo.expect(function, c -> {
                IntStream.range(0, c.length).filter(i -> arguments[i] instanceof Integer)
                        .forEach(i -> assertEquals(100 + i, c[i]));
                NativeMemory.view(c[c.length - 1], Long.BYTES).putLong(answer);
                return 0;
            }, () -> Signatures.invoke(narrow, arguments));
            if (answer == (int) answer) {
                ok(query.call());
            } else {
                assertWrong(query::call, function + ": lwork cannot hold the size 2147483648; pass a long[]");
            }
            assertEquals(12_345, size[0]);
        }
    }

    @Test
    void aHostWorkspaceInJavaIsRefusedDuringACapture() {
        cusolverDnHandle dense = Solvers.dense();
        CUstream stream = TestDevice.nonBlockingStream();
        Pointer pinned = DeviceData.pinned(8);
        Echo.always("cusolverDnGetStream", c -> {
            NativeMemory.view(c[1], Long.BYTES).putLong(Handles.value(stream));
            return 0;
        });
        Function<Pointer, Integer> call = work -> cusolverDnXpotrf(dense, null, 0, 2, CUDA_R_64F, shares[0], 2,
                CUDA_R_64F, null, 0, work, 8, shares[1]);
        ok(call.apply(Pointer.to(new byte[8])));
        CUgraph graph = new CUgraph();
        cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED);
        ok(call.apply(pinned));
        assertWrong(() -> call.apply(Pointer.to(new byte[8])), "cusolverDnXpotrf: bufferOnHost is Java memory");
        cuStreamEndCapture(stream, graph);
        cuGraphDestroy(graph);
    }

    private int factor(int[][] pivots) {
        return cusolverMgGetrf(handle, N, N, shares, 1, 1, descriptor, pivots, CUDA_R_64F, shares, 7,
                Pointer.to(new int[1]));
    }

    private static CUdeviceptr member(long array, int index) {
        ByteBuffer word = NativeMemory.view(array + (long) index * Abi.WORD, Abi.WORD);
        return Handles.assign(new CUdeviceptr(), Abi.WORD == 8 ? word.getLong() : word.getInt() & 0xFFFF_FFFFL, null);
    }
}
