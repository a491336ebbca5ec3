package ferrule.pipelines;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.DoubleArray;
import ferrule.Grid;
import ferrule.Kernel;
import ferrule.LongArray;
import ferrule.Program;
import ferrule.internal.templates.Template;
import ferrule.testing.WithScope;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** How far a scan's block looks back depends on timing, so here it gets boards that are filled in advance. */
class LookBackTest extends WithScope {
    private static final int TURN = 700;
    private static final int FIRST_STATE = 16;
    private static final String SOURCE = "#define SOURCE int\n#define VALUE double\n#define IS_RANGE true\n"
            + "#define THREADS 32\n#define ROWS 1\n#define PACK 1\n"
            + "struct Captured { long long extent_x; template <class P> __device__ void checked(P&, long long) const;"
            + " };\n"
            + new Template("numbers.cuh", "warps.cuh", "chain.cuh", "folds.cuh", "lookback.cuh").text()
            + "template <class T> __device__ void look(u64* board, i64 turn, T* result) {"
            + "  const T before = earlier_turns(Addition<T>(), board, turn);"
            + "  if (threadIdx.x == 0) *result = before; }"
            + "__global__ void reals(u64* board, i64 turn, double* result) { look(board, turn, result); }"
            + "__global__ void integers(u64* board, i64 turn, u64* result) { look(board, turn, result); }";

    @Test
    void theResultIsTheSameWhereverAnInclusiveStateIsFound() {
        Program program = gpu.compile(SOURCE);
        Kernel reals = program.kernel("reals");
        Kernel integers = program.kernel("integers");
        double[] values = new Random(1).doubles(TURN).map(x -> Math.exp(30 * x)).toArray();
        for (int distance : new int[] {1, 2, 32, 33, 64, 65, 200, 256, 257, TURN}) {
            long[] ofReals = new long[FIRST_STATE + 2 * TURN];
            long[] ofIntegers = ofReals.clone();
            double real = 0;
            long integer = 0;
            for (int turn = 0; turn < TURN; turn++) {
                real += values[turn];
                integer += (long) values[turn];
                // The turns before the inclusive one stay missing, and so must not be waited for.
                if (turn == TURN - distance) {
                    post(ofReals, turn, 2, Double.doubleToLongBits(real));
                    post(ofIntegers, turn, 2, integer);
                } else if (turn > TURN - distance) {
                    post(ofReals, turn, 1, Double.doubleToLongBits(values[turn]));
                    post(ofIntegers, turn, 1, (long) values[turn]);
                }
            }
            LongArray sum = scope.longs(1);
            integers.launch(scope, Grid.blocks(1).threads(32), scope.copyOf(ofIntegers), (long) TURN, sum);
            assertEquals(integer, sum.get(0), "from " + distance);
            // An inexact fold goes no further than its trail, and waits there.
            if (distance <= 256) {
                DoubleArray result = scope.doubles(1);
                reals.launch(scope, Grid.blocks(1).threads(32), scope.copyOf(ofReals), (long) TURN, result);
                assertEquals(real, result.get(0), "from " + distance);
            }
        }
    }

    private static void post(long[] board, int turn, long status, long bits) {
        board[FIRST_STATE + 2 * turn] = status << 32 | bits & 0xffffffffL;
        board[FIRST_STATE + 2 * turn + 1] = status << 32 | bits >>> 32;
    }
}
