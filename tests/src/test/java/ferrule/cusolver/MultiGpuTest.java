package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.created;
import static ferrule.cusolver.Solvers.ok;
import static ferrule.cusolver.Solvers.verify;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcusolver.JCusolverMg.*;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_VECTOR;
import static jcuda.jcusolver.cusolverMgGridMapping.CUDALIBMG_GRID_MAPPING_COL_MAJOR;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.jcusolver.JCusolverMg;
import jcuda.jcusolver.cudaLibMgGrid;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverMgHandle;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The solvers for a matrix that is dealt to several devices. The first GPU is selected twice. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class MultiGpuTest {
    private static final int N = 20;
    private static final int BLOCK = 8;
    private static final int SHARES = 2;

    /** A handle and its grid, in the primary context, which the library makes current. */
    private static final class Devices {
        final Precision precision;
        final cusolverMgHandle handle;
        final cudaLibMgGrid grid;

        Devices(Precision precision) {
            int[] ordinals = new int[SHARES];
            assertEquals(0, cudaSetDevice(0));
            this.precision = precision;
            handle = created(new cusolverMgHandle(), JCusolverMg::cusolverMgCreate, JCusolverMg::cusolverMgDestroy);
            ok(cusolverMgDeviceSelect(handle, SHARES, ordinals));
            grid = created(new cudaLibMgGrid(),
                    it -> cusolverMgCreateDeviceGrid(it, 1, SHARES, ordinals, CUDALIBMG_GRID_MAPPING_COL_MAJOR),
                    JCusolverMg::cusolverMgDestroyGrid);
        }

        int[] columnsOf(int device, int columns) {
            return IntStream.range(0, columns).filter(j -> j / BLOCK % SHARES == device).toArray();
        }

        Operand[] deal(Matrix matrix, int columns) {
            return IntStream.range(0, SHARES).mapToObj(device -> columnsOf(device, columns))
                    .map(own -> Operand.matrix(precision, (i, j) -> matrix.at(i, own[j]), N, own.length, N))
                    .toArray(Operand[]::new);
        }

        Matrix gather(Operand[] shares) {
            Matrix[] local = Stream.of(shares).map(Operand::matrix).toArray(Matrix[]::new);
            return (i, j) -> local[j / BLOCK % SHARES].at(i, j / BLOCK / SHARES * BLOCK + j % BLOCK);
        }

        Routine routine(String name, Operand[] a) {
            return new Routine("cusolverMg" + name, precision, handle).with("m", N, "n", N, "a", a, "ia", 1, "ja", 1,
                    "descra", descriptor(N), "uplo", CUBLAS_FILL_MODE_LOWER, "nrhs", 1, "ib", 1, "jb", 1,
                    "descrb", descriptor(1), "trans", CUBLAS_OP_N);
        }

        cudaLibMgMatrixDesc descriptor(int columns) {
            return created(new cudaLibMgMatrixDesc(),
                    it -> cusolverMgCreateMatrixDesc(it, N, columns, N, BLOCK, precision.dataType, grid),
                    JCusolverMg::cusolverMgDestroyMatrixDesc);
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void luWithPivotsOnEachDevice(Precision precision) {
        Devices devices = new Devices(precision);
        Operand[] pivots = new Operand[SHARES];
        Arrays.setAll(pivots, device -> Operand.intOutput(devices.columnsOf(device, N).length));
        solveByLu(devices, pivots);
        verify(() -> assertEquals(2, pivots[0].ints()[0]));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void luWithPivotsInJavaArrays(Precision precision) {
        Devices devices = new Devices(precision);
        int[][] pivots = new int[SHARES][];
        Arrays.setAll(pivots, device -> new int[devices.columnsOf(device, N).length]);
        solveByLu(devices, pivots);
        verify(() -> assertEquals(2, pivots[0][0]));
    }

    private static void solveByLu(Devices devices, Object pivots) {
        Precision p = devices.precision;
        Matrix solution = random(p, N, 1, 2);
        Operand[] a = devices.deal(general(p, N, N), N);
        Operand[] b = devices.deal(general(p, N, N).times(solution, N), 1);
        devices.routine("Getrf", a).with("ipiv", pivots).run();
        devices.routine("Getrs", a).with("ipiv", pivots, "b", b).run();
        verify(() -> assertSame(p, solution, devices.gather(b), N, 1, "Getrs"));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void choleskyFactorsSolvesAndInverts(Precision p) {
        Devices devices = new Devices(p);
        Matrix matrix = hermitian(p, N, 1);
        Matrix solution = random(p, N, 1, 2);
        Operand[] a = devices.deal(matrix, N);
        Operand[] b = devices.deal(matrix.times(solution, N), 1);
        devices.routine("Potrf", a).run();
        Matrix factor = lower(devices.gather(a));
        devices.routine("Potrs", a).with("b", b).run();
        devices.routine("Potri", a).run();
        verify(() -> {
            assertSame(p, matrix, factor.times(factor.op('C'), N), N, N, "Potrf");
            assertSame(p, solution, devices.gather(b), N, 1, "Potrs");
            assertSame(p, lower(matrix.inverse(N)), lower(devices.gather(a)), N, N, "Potri");
        });
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void eigenvaluesArriveInAJavaArray(Precision p) {
        Devices devices = new Devices(p);
        Operand[] a = devices.deal(hermitian(p, N, 1), N);
        Operand w = Operand.hostOutput(p.real(), N);
        devices.routine("Syevd", a).with("jobz", CUSOLVER_EIG_MODE_VECTOR, "w", w).run();
        verify(() -> {
            Matrix vectors = devices.gather(a);
            p.assertClose(ascending(N), w.values(), "the eigenvalues");
            assertSame(p, hermitian(p, N, 1), product(N, vectors, diagonal(ascending(N)), vectors.op('C')), N, N, "V");
        });
    }
}
