package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.verify;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The functions that look at a sparse matrix's pattern, all in Java arrays. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class ReorderingTest {
    private static final int N = 7;
    /** The first row and column are full, so elimination fills everything unless they come late. */
    private static final Matrix ARROW = (i, j) -> i == j || i == 0 || j == 0 ? Complex.ONE : Complex.ZERO;

    static Stream<String> fillReducers() {
        return Stream.of("csrsymrcm", "csrsymmdq", "csrsymamd", "csrmetisnd");
    }

    @ParameterizedTest
    @MethodSource("fillReducers")
    void theFullRowIsMovedToTheEnd(String name) {
        Operand order = Operand.hostIntOutput(N);
        given("X" + name, Precision.D, ARROW, N).with("p", order, "options", null).run();
        verify(() -> assertHubIsLate(order.ints()));
    }

    @Test
    void metisTakesOptions() {
        long[] defaults = new long[40];
        Arrays.fill(defaults, -1);
        Operand order = Operand.hostIntOutput(N);
        given("Xcsrmetisnd", Precision.D, ARROW, N).with("p", order, "options", defaults).run();
        assertHubIsLate(order.ints());
    }

    private static void assertHubIsLate(int[] order) {
        assertArrayEquals(IntStream.range(0, N).toArray(), Arrays.stream(order).sorted().toArray());
        assertTrue(order[N - 1] == 0 || order[N - 2] == 0, Arrays.toString(order));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void rowsAreOrderedSoThatNoZeroIsOnTheDiagonal(Precision precision) {
        Matrix cycle = (i, j) -> j == (i + 2) % N ? Complex.ONE : Complex.ZERO;
        Operand order = Operand.hostIntOutput(N);
        Operand filled = Operand.hostIntOutput(1);
        given(precision + "csrzfd", precision, cycle, N).with("p", order, "numnz", filled).run();
        verify(() -> {
            assertArrayEquals(IntStream.range(0, N).map(j -> (j + N - 2) % N).toArray(), order.ints());
            assertEquals(N, filled.ints()[0]);
        });
    }

    @ParameterizedTest
    @EnumSource(value = Precision.class, names = "D")
    void symmetryIsRecognised(Precision precision) {
        for (Matrix matrix : new Matrix[] {ARROW, upper(ARROW)}) {
            int[] starts = new Csr(matrix, N, N).starts;
            Operand answer = Operand.hostIntOutput(1);
            given("Xcsrissym", precision, matrix, N).with("csrrowptr", Operand.hostInts(Arrays.copyOf(starts, N)),
                    "csrendptra", Operand.hostInts(Arrays.copyOfRange(starts, 1, N + 1)), "issym", answer).run();
            verify(() -> assertEquals(matrix == ARROW ? 1 : 0, answer.ints()[0]));
        }
    }

    @ParameterizedTest
    @EnumSource(value = Precision.class, names = "D")
    void rowsAndColumnsArePermutedInPlace(Precision precision) {
        Matrix matrix = (i, j) -> ARROW.at(i, j).times(new Complex(1 + i * N + j, 0));
        Csr csr = new Csr(matrix, N, N);
        int[] rows = {3, 0, 6, 1, 5, 2, 4};
        int[] columns = {6, 5, 0, 1, 2, 4, 3};
        Operand starts = Operand.hostInts(csr.starts);
        Operand indices = Operand.hostInts(csr.columns);
        Operand map = Operand.hostInts(IntStream.range(0, csr.columns.length).toArray());
        Object[] arguments = {"csrrowptr", starts, "csrcolind", indices, "p", Operand.hostInts(rows),
            "q", Operand.hostInts(columns)};
        long[] bytes = {0};
        given("Xcsrperm_bufferSize", precision, matrix, N).with(arguments).with("buffersizeinbytes", bytes).run();
        given("Xcsrperm", precision, matrix, N).with(arguments).with("map", map, "work", Operand.hostBytes(bytes[0]))
                .run();
        verify(() -> assertSame(precision, (i, j) -> matrix.at(rows[i], columns[j]), Csr.matrix(starts.ints(),
                indices.ints(), Arrays.stream(map.ints()).mapToObj(at -> csr.values[at]).toArray(Complex[]::new)), N, N,
                "csrperm"));
    }

    private static Routine given(String name, Precision precision, Matrix matrix, int order) {
        return new Routine("cusolverSp" + name + "Host", precision, Solvers.sparse())
                .with(new Csr(matrix, order, order).arguments(precision, "", UnaryOperator.identity()))
                .with("m", order, "n", order, "descra", Solvers.descriptor());
    }
}
