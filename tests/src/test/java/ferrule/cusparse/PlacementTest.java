package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.DeviceData.pinned;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.intOf;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static jcuda.jcusparse.cusparsePointerMode.*;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.csrilu02Info;
import jcuda.jcusparse.cusparseColorInfo;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparsePointerMode;
import jcuda.jcusparse.pruneInfo;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each scalar and result that is not in a descriptor, in every kind of memory and in both pointer modes. */
@NeedsGpu(MathFixtures.WHY)
class PlacementTest extends OnCusparse {
    private static final Precision P = Precision.D;
    private static final int M = 8;
    private static final int BYTES = 8;

    private enum Place { ARRAY, BUFFER, PINNED, DEVICE }

    private SparseMatrix matrix;
    private Compressed a;
    private cusparseMatDescr general;

    @BeforeEach
    void makeMatrix() {
        matrix = matrix(P, M, M).hermitian();
        a = new Compressed(P, matrix);
        general = Descriptors.general();
    }

    @Test
    void alphaOfAProduct() {
        Complex[] x = P.random(random, M);
        CUdeviceptr y = zeros(M * Sizeof.DOUBLE);
        everywhere(2, true, alpha -> {
            Object[] operands = group(PLAIN, alpha, Descriptors.csr(a).asConst(),
                    Descriptors.vector(P, M, P.upload(x)).asConst(), scalar(P, 0), Descriptors.vector(P, M, y),
                    P.dataType, DEFAULT);
            call("SpMV", operands, workspace("SpMV_bufferSize", operands));
            assertHolds(P, matrix.times(column(x), M).scaled(new Complex(2, 0)).elements(M, 1), y, "y");
        });
    }

    @Test
    void resultOfADotProduct() {
        Object[] vectors = group(PLAIN, Descriptors.sparseVector(P, 2, 1, upload(new int[] {1}),
                upload(new double[] {3})).asConst(), Descriptors.vector(P, 2, upload(new double[] {4, 5})).asConst());
        everywhere(0, false, result -> call("SpVV", vectors, result, P.dataType,
                workspace("SpVV_bufferSize", vectors, result, P.dataType)))
                .forEach((where, found) -> assertEquals(15, found.getDouble(), where));
    }

    @Test
    void positionOfAPivot() {
        csrilu02Info info = owned(new csrilu02Info(), JCusparse::cusparseCreateCsrilu02Info,
                JCusparse::cusparseDestroyCsrilu02Info);
        Object[] operands = group(M, a.blocks, general, arrays(a), info);
        call("Dcsrilu02_analysis", operands, DEFAULT, workspace("Dcsrilu02_bufferSize", operands));
        everywhere(0, true, position -> cusparseXcsrilu02_zeroPivot(handle, info, position))
                .forEach((where, found) -> assertEquals(-1, found.getInt(), where));
    }

    @Test
    void totalOfADenseMatrix() {
        assertCounts(a.blocks, total -> cusparseDnnz(handle, CUSPARSE_DIRECTION_ROW, M, M, general,
                P.upload(matrix.dense()), M, zeros(M * Sizeof.INT), total));
    }

    @Test
    void totalOfASum() {
        Object[] term = group(scalar(P, 1), general, a.blocks, arrays(a));
        Pointer buffer = workspace("Dcsrgeam2_bufferSizeExt", M, M, term, term, general, null, a.offsets, null);
        Object[] pattern = group(general, a.blocks, a.offsets, a.indices);
        assertCounts(a.blocks,
                total -> call("Xcsrgeam2Nnz", M, M, pattern, pattern, general, offsets(), total, buffer));
    }

    @Test
    void totalOfSquareBlocks() {
        assertCounts(1, total -> cusparseXcsr2bsrNnz(handle, DEFAULT, M, M, general, a.offsets, a.indices, M, general,
                offsets(), total));
    }

    @Test
    void totalOfOblongBlocks() {
        Pointer buffer = workspace("Dcsr2gebsr_bufferSize", DEFAULT, M, M, general, arrays(a), M, M / 2);
        assertCounts(2, total -> cusparseXcsr2gebsrNnz(handle, DEFAULT, M, M, general, a.offsets, a.indices, general,
                offsets(), M, M / 2, total, buffer));
    }

    @Test
    void totalOfReshapedBlocks() {
        Object[] source = group(DEFAULT, M, M, a.blocks, general);
        Pointer buffer = workspace("Dgebsr2gebsr_bufferSize", source, arrays(a), 1, 1, M, M / 2);
        assertCounts(2, total -> call("Xgebsr2gebsrNnz", source, a.offsets, a.indices, 1, 1, general, offsets(), M,
                M / 2, total, buffer));
    }

    @Test
    void totalAfterCompression() {
        assertCounts(M, total -> cusparseDnnz_compress(handle, M, general, a.values, a.offsets, zeros(M * Sizeof.INT),
                total, M / 2.0));
    }

    @Test
    void totalAfterPruning() {
        assertCounts(M, total -> prune(scalar(P, M / 2.0), total));
    }

    @ParameterizedTest
    @CsvSource({"Dense, ''", "Dense, ByPercentage", "Csr, ByPercentage"})
    void totalAfterTheOtherKindsOfPruning(String source, String suffix) {
        Object limit = suffix.isEmpty() ? scalar(P, M / 2.0) : (Object) 50f;
        Object[] info = suffix.isEmpty() ? group() : group(owned(new pruneInfo(),
                JCusparse::cusparseCreatePruneInfo, JCusparse::cusparseDestroyPruneInfo));
        Object[] input = source.equals("Dense") ? group(M, M, P.upload(matrix.dense()), M, limit, general)
                : group(M, M, a.blocks, general, arrays(a), limit, general);
        String name = "Dprune" + source + "2csr";
        Pointer buffer = workspace(name + suffix + "_bufferSizeExt", input, null, offsets(), null, info);
        Consumer<Pointer> count = total -> call(name + "Nnz" + suffix, input, offsets(), total, info, buffer);
        assertCounts(intOf(total -> count.accept(Pointer.to(total))), count);
    }

    @ParameterizedTest
    @ValueSource(ints = {CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE})
    void aTotalInAnArrayIsThereAlthoughTheStreamIsBusy(int mode) {
        CUstream stream = TestDevice.nonBlockingStream();
        cusparseSetStream(handle, new cudaStream_t(stream));
        cusparseSetPointerMode(handle, mode);
        Pointer dense = P.upload(matrix.dense());
        Pointer perRow = offsets();
        cuLaunchHostFunc(stream, ignored -> LockSupport.parkNanos(50_000_000), null);
        assertEquals(a.blocks, intOf(total -> cusparseDnnz(handle, CUSPARSE_DIRECTION_ROW, M, M, general, dense, M,
                perRow, Pointer.to(total))));
    }

    @Test
    void aGraphKeepsTheScalarsOfHostMode() {
        CUstream stream = TestDevice.nonBlockingStream();
        cusparseSetStream(handle, new cudaStream_t(stream));
        Complex[] x = P.random(random, M);
        CUdeviceptr y = zeros(M * Sizeof.DOUBLE);
        Object[] operands = group(PLAIN, scalar(P, 2), Descriptors.csr(a).asConst(),
                Descriptors.vector(P, M, P.upload(x)).asConst(), scalar(P, 1), Descriptors.vector(P, M, y), P.dataType,
                DEFAULT);
        Pointer buffer = workspace("SpMV_bufferSize", operands);
        cuCtxSynchronize();
        cuStreamBeginCapture(stream);
        call("SpMV", operands, buffer);
        CUgraph graph = owned(new CUgraph(), it -> cuStreamEndCapture(stream, it),
                JCudaDriver::cuGraphDestroy);
        CUgraphExec executable = owned(new CUgraphExec(), it -> cuGraphInstantiateWithFlags(it, graph, 0),
                JCudaDriver::cuGraphExecDestroy);
        cuGraphLaunch(executable, stream);
        cuGraphLaunch(executable, stream);
        assertHolds(P, matrix.times(column(x), M).scaled(new Complex(4, 0)).elements(M, 1), y, "y");
    }

    @Test
    void thresholdOfPruning() {
        everywhere(M / 2.0, true, threshold -> assertEquals(M, intOf(total -> prune(threshold, Pointer.to(total)))));
    }

    @Test
    void fractionToColour() {
        everywhere(1, true, fraction -> assertTrue(intOf(count -> colour(fraction, Pointer.to(count))) > 1));
    }

    @Test
    void numberOfColours() {
        int expected = intOf(count -> colour(scalar(P, 1), Pointer.to(count)));
        everywhere(0, true, count -> colour(scalar(P, 1), count))
                .forEach((where, found) -> assertEquals(expected, found.getInt(), where));
    }

    private void prune(Pointer threshold, Pointer total) {
        Object[] input = group(M, M, a.blocks, general, arrays(a), threshold, general);
        Pointer offsets = offsets();
        call("DpruneCsr2csrNnz", input, offsets, total,
                workspace("DpruneCsr2csr_bufferSizeExt", input, null, offsets, null));
    }

    private void colour(Pointer fraction, Pointer count) {
        call("Dcsrcolor", M, a.blocks, general, arrays(a), fraction, count, offsets(), offsets(), owned(
                new cusparseColorInfo(), JCusparse::cusparseCreateColorInfo, JCusparse::cusparseDestroyColorInfo));
    }

    private static Pointer offsets() {
        return zeros((M + 1) * Sizeof.INT);
    }

    private void assertCounts(int expected, Consumer<Pointer> call) {
        everywhere(0, false, call).forEach((where, found) -> assertEquals(expected, found.getInt(), where));
    }

    /** Returns what the memory holds after each call. A strict parameter refuses device memory in host mode. */
    private Map<String, ByteBuffer> everywhere(double initial, boolean isStrict, Consumer<Pointer> call) {
        Map<String, ByteBuffer> found = new HashMap<>();
        for (Place place : Place.values()) {
            for (int mode : new int[] {CUSPARSE_POINTER_MODE_DEVICE, CUSPARSE_POINTER_MODE_HOST}) {
                String where = place + " in " + cusparsePointerMode.stringFor(mode);
                cusparseSetPointerMode(handle, mode);
                Pointer memory = place == Place.ARRAY ? Pointer.to(new byte[BYTES])
                        : place == Place.BUFFER ? Pointer.to(ByteBuffer.allocateDirect(BYTES))
                        : place == Place.PINNED ? pinned(BYTES) : zeros(BYTES);
                copy(memory, scalar(P, initial));
                if (isStrict && place == Place.DEVICE && mode == CUSPARSE_POINTER_MODE_HOST) {
                    assertWrong(() -> call.accept(memory), "cusparse", "is device memory", "cusparseSetPointerMode");
                    continue;
                }
                assertAll(where, () -> call.accept(memory));
                byte[] content = new byte[BYTES];
                copy(Pointer.to(content), memory);
                found.put(where, ByteBuffer.wrap(content).order(ByteOrder.nativeOrder()));
            }
        }
        return found;
    }

    private static void copy(Pointer to, Pointer from) {
        cuCtxSynchronize();
        assertEquals(0, cudaMemcpy(to, from, BYTES, cudaMemcpyDefault));
    }
}
