package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static jcuda.jcusparse.cusparsePointerMode.*;
import static jcuda.jcusparse.cusparseSolvePolicy.*;
import static jcuda.jcusparse.cusparseStatus.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.bsric02Info;
import jcuda.jcusparse.bsrilu02Info;
import jcuda.jcusparse.csric02Info;
import jcuda.jcusparse.csrilu02Info;
import jcuda.jcusparse.cusparseColorInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An incomplete factorisation is right if its factors' product equals the matrix wherever that stores a value. */
@NeedsGpu(MathFixtures.WHY)
class PreconditionerTest extends OnCusparse {
    private static final int M = 18;
    private static final int POLICY = CUSPARSE_SOLVE_POLICY_USE_LEVEL;

    private enum Routine {
        csrilu02(1), bsrilu02(2), csric02(1), bsric02(2);

        final int block;

        Routine(int block) {
            this.block = block;
        }

        NativePointerObject info() {
            switch (this) {
                case csrilu02:
                    return owned(new csrilu02Info(), JCusparse::cusparseCreateCsrilu02Info,
                            JCusparse::cusparseDestroyCsrilu02Info);
                case bsrilu02:
                    return owned(new bsrilu02Info(), JCusparse::cusparseCreateBsrilu02Info,
                            JCusparse::cusparseDestroyBsrilu02Info);
                case csric02:
                    return owned(new csric02Info(), JCusparse::cusparseCreateCsric02Info,
                            JCusparse::cusparseDestroyCsric02Info);
                default:
                    return owned(new bsric02Info(), JCusparse::cusparseCreateBsric02Info,
                            JCusparse::cusparseDestroyBsric02Info);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void incompleteLu(Precision p) {
        for (Routine routine : Arrays.asList(Routine.csrilu02, Routine.bsrilu02)) {
            SparseMatrix a = matrix(p, M, M).dominant();
            NativePointerObject info = routine.info();
            assertIsLu(p, a, factor(p, routine, a, info), routine);
            assertEquals(-1, intOf(position -> call("X" + routine + "_zeroPivot", info, Pointer.to(position))));
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void incompleteCholesky(Precision p) {
        for (Routine routine : Arrays.asList(Routine.csric02, Routine.bsric02)) {
            SparseMatrix a = matrix(p, M, M).hermitian();
            NativePointerObject info = routine.info();
            SparseMatrix lower = factor(p, routine, a, info).where((i, j) -> i >= j);
            p.assertClose(lower.holding(a).dense(), lower.holding(lower.times(lower.op('C'), M)).dense(),
                    routine.name());
            assertEquals(-1, intOf(position -> call("X" + routine + "_zeroPivot", info, Pointer.to(position))));
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void aTinyPivotIsBoosted(Precision p) {
        for (int mode : new int[] {CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE}) {
            cusparseSetPointerMode(handle, mode);
            for (Routine routine : Arrays.asList(Routine.csrilu02, Routine.bsrilu02)) {
                SparseMatrix a = matrix(p, M, M).dominant();
                NativePointerObject info = routine.info();
                String boost = p + routine.name() + "_numericBoost";
                call(boost, info, 1, scalar(Precision.D, 0.01), scalar(p, 20));
                // This overwrites the memory that stood for the arrays, which cuSPARSE must not have kept.
                call(boost, routine.info(), 1, scalar(Precision.D, 0), scalar(p, 7));
                assertIsLu(p, a.with(0, 0, 20), factor(p, routine, a.with(0, 0, 0.001), info), routine);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Routine.class)
    void aZeroPivotFailsAndItsPositionIsWritten(Routine routine) {
        NativePointerObject info = routine.info();
        factor(Precision.D, routine, matrix(Precision.D, M, M).where(Integer::equals).with(6, 6, 0), info);
        int[] position = {-1};
        CudaException thrown = assertThrows(CudaException.class,
                () -> call("X" + routine + "_zeroPivot", info, Pointer.to(position)));
        assertEquals(CUSPARSE_STATUS_ZERO_PIVOT, thrown.getCode());
        assertEquals(6 / routine.block, position[0]);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void neighboursGetDifferentColours(Precision p) {
        SparseMatrix graph = matrix(p, M, M).hermitian();
        Compressed a = new Compressed(p, graph);
        CUdeviceptr coloring = zeros(M * Sizeof.INT);
        CUdeviceptr order = zeros(M * Sizeof.INT);
        int count = intOf(it -> call(p + "csrcolor", M, a.blocks, Descriptors.general(), arrays(a), scalar(p.real(), 1),
                Pointer.to(it), coloring, order, owned(new cusparseColorInfo(),
                        JCusparse::cusparseCreateColorInfo, JCusparse::cusparseDestroyColorInfo)));
        int[] colours = ints(coloring, M);
        String found = count + " colours: " + Arrays.toString(colours);
        assertTrue(Arrays.stream(colours).distinct().count() <= count, found);
        assertTrue(IntStream.range(0, M * M).noneMatch(k -> k / M != k % M && graph.has(k / M, k % M)
                && colours[k / M] == colours[k % M]), found);
        assertArrayEquals(IntStream.range(0, M).toArray(), Arrays.stream(ints(order, M)).sorted().toArray());
    }

    private SparseMatrix factor(Precision p, Routine routine, SparseMatrix matrix, NativePointerObject info) {
        Compressed a = new Compressed(p, matrix, routine.block, routine.block, CUSPARSE_DIRECTION_COLUMN);
        Object[] common = group(a.blockRows, a.blocks, Descriptors.general(), arrays(a));
        Object[] operands = routine.block == 1 ? group(common, info)
                : group(CUSPARSE_DIRECTION_COLUMN, common, routine.block, info);
        String name = p + routine.name();
        Pointer buffer = workspace(name + "_bufferSize", operands);
        call(name + "_analysis", operands, POLICY, buffer);
        call(name, operands, POLICY, buffer);
        return a.download();
    }

    private static void assertIsLu(Precision p, SparseMatrix a, SparseMatrix factors, Routine routine) {
        Matrix product = factors.where((i, j) -> i > j).plus(Matrix.identity())
                .times(factors.where((i, j) -> i <= j), M);
        p.assertClose(factors.holding(a).dense(), factors.holding(product).dense(), routine.name());
    }
}
