package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.intOf;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.pruneInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@NeedsGpu(MathFixtures.WHY)
class PruningTest extends OnCusparse {
    private static final int M = 10;
    private static final int N = 12;
    private static final double THRESHOLD = 0.6;
    private static final float PERCENTAGE = 87.5f;

    @ParameterizedTest
    @CsvSource({"S, Dense", "D, Dense", "S, Csr", "D, Csr"})
    void belowAThreshold(Precision p, String source) {
        prune(p, source, matrix(p, M, N), THRESHOLD, "", scalar(p, THRESHOLD), group());
    }

    @ParameterizedTest
    @CsvSource({"S, Dense", "D, Dense", "S, Csr", "D, Csr"})
    void aShareOfTheValues(Precision p, String source) {
        SparseMatrix a = matrix(p, M, N);
        double[] sizes = Arrays.stream(a.dense()).mapToDouble(Complex::abs)
                .filter(size -> size != 0 || source.equals("Dense")).sorted().toArray();
        double threshold = sizes[(int) Math.ceil(sizes.length * PERCENTAGE / 100) - 1];
        prune(p, source, a, threshold, "ByPercentage", PERCENTAGE, group(owned(new pruneInfo(),
                JCusparse::cusparseCreatePruneInfo, JCusparse::cusparseDestroyPruneInfo)));
    }

    private void prune(Precision p, String source, SparseMatrix matrix, double threshold, String suffix, Object limit,
            Object[] info) {
        Compressed a = new Compressed(p, matrix);
        Compressed c = new Compressed(p, matrix.where((i, j) -> matrix.at(i, j).abs() > threshold)).erased();
        cusparseMatDescr general = Descriptors.general();
        Object[] input = source.equals("Dense") ? group(M, N, p.upload(matrix.dense()), M, limit, general)
                : group(M, N, a.blocks, general, arrays(a), limit, general);
        String name = p + "prune" + source + "2csr";
        Pointer buffer = workspace(name + suffix + "_bufferSizeExt", input, null, c.offsets, null, info);
        assertEquals(c.blocks, intOf(count -> call(name + "Nnz" + suffix, input, c.offsets, Pointer.to(count), info,
                buffer)));
        call(name + suffix, input, arrays(c), info, buffer);
        c.assertWritten(name + suffix);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void compression(Precision p) {
        SparseMatrix large = matrix(p, M, N);
        SparseMatrix matrix = large.holding((i, j) -> large.at(i, j).times(new Complex(j % 2 == 0 ? 1 : 0.01, 0)));
        Compressed a = new Compressed(p, matrix);
        Compressed c = new Compressed(p, matrix.where((i, j) -> j % 2 == 0)).erased();
        Object tolerance = group(0.1f, 0.1, cuComplex.cuCmplx(0.1f, 0), cuDoubleComplex.cuCmplx(0.1, 0))[p.ordinal()];
        CUdeviceptr perRow = zeros(M * Sizeof.INT);
        cusparseMatDescr general = Descriptors.general();
        assertEquals(c.blocks, intOf(count -> call(p + "nnz_compress", M, general, a.values, a.offsets, perRow,
                Pointer.to(count), tolerance)));
        call(p + "csr2csr_compress", M, N, general, a.values, a.indices, a.offsets, a.blocks, perRow, c.values,
                c.indices, c.offsets, tolerance);
        c.assertWritten("C");
    }
}
