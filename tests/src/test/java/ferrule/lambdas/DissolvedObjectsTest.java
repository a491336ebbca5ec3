package ferrule.lambdas;

import static ferrule.testing.Failures.assertFails;

import ferrule.UnsupportedKernelException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Objects and local arrays have no heap on the device, and must still behave as if they had. */
class DissolvedObjectsTest extends WithDevice {
    static class Cell {
        int value;
        Cell next;

        Cell(int value) {
            this.value = value;
        }

        int weight() {
            return value;
        }
    }

    static final class HeavyCell extends Cell {
        HeavyCell(int value) {
            super(value + 1);
        }

        @Override
        int weight() {
            return 100 * super.weight();
        }
    }

    static final class Countdown implements Iterable<Integer>, Iterator<Integer>, AutoCloseable {
        private final int[] closed;
        private int left;

        Countdown(int from, int[] closed) {
            this.left = from;
            this.closed = closed;
        }

        @Override
        public Iterator<Integer> iterator() {
            return this;
        }

        @Override
        public boolean hasNext() {
            return left > 0;
        }

        @Override
        public Integer next() {
            return left--;
        }

        @Override
        public void close() {
            closed[0] += 1 + left;
        }
    }

    @Test
    void twoReferencesStayOneObject() {
        assertAsOnJvm(12, i -> {
            Cell cell = new Cell(i);
            Cell maybe = i % 3 == 0 ? cell : null;
            Cell holder = new Cell(0);
            holder.next = cell;
            cell.next = holder;
            for (int k = 0; k < i; k++) {
                holder.next.next.next.value += k;
                if (maybe != null) {
                    maybe.value *= 2;
                }
            }
            return cell.value * 4 + (maybe == cell ? 1 : 0) + (holder == cell ? 2 : 0);
        });
    }

    @Test
    void objectsAreSwappedAndReplacedInLoops() {
        assertAsOnJvm(12, i -> {
            Cell a = new Cell(1);
            Cell b = new HeavyCell(2);
            Cell best = null;
            for (int k = 0; k < i; k++) {
                Cell old = a;
                a = b;
                b = old;
                a.value += k;
                if (best == null || k % 4 == 1) {
                    best = k % 3 == 0 ? new HeavyCell(k) : new Cell(a.weight());
                }
            }
            return a.weight() * 1000L + b.weight() + (best == null ? -1 : best.weight() * 1_000_000L);
        });
    }

    @Test
    void aChangeReachesWhicheverObjectIsMeant() {
        assertAsOnJvm(24, i -> {
            Cell a = new Cell(1);
            Cell b = new Cell(2);
            Cell chosen = a;
            for (int k = 0; k < i; k++) {
                chosen.value += k;
                if (k % 5 == 4) {
                    b = new Cell(chosen.value);
                } else if (chosen.value % 3 != 0) {
                    chosen = chosen == a ? b : a;
                }
            }
            return a.value * 1_000_000L + b.value * 1000L + chosen.value + (chosen == b ? 1L << 50 : 0);
        });
    }

    private static int[] next(int[] pair) {
        return new int[] {pair[1], pair[0] + pair[1]};
    }

    @Test
    void anArrayOutlivesTheIterationThatMadeIt() {
        assertAsOnJvm(12, i -> {
            int[] pair = {0, 1};
            for (int outer = 0; outer < i % 4; outer++) {
                for (int k = 0; k < i; k++) {
                    int[] candidate = next(pair);
                    if (candidate[1] % 5 != 0) {
                        pair = candidate;
                    }
                    pair[0]++;
                }
            }
            return pair[0] * 1_000_000L + pair[1];
        });
    }

    @Test
    void arraysAreSwappedCopiedAndCompared() {
        assertAsOnJvm(10, i -> {
            int[] now = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
            int[] then = now.clone();
            int[] first = Arrays.copyOf(now, 10);
            for (int k = 0; k < i; k++) {
                System.arraycopy(now, 0, now, k % 3, 7);
                int[] old = now;
                now = then;
                then = old;
            }
            return Arrays.hashCode(now) * 31L + Arrays.hashCode(then) + (Arrays.equals(now, first) ? 1L << 40 : 0);
        });
    }

    @Test
    void smallArraysOfObjects() {
        assertAsOnJvm(12, i -> {
            Cell[] cells = new Cell[4];
            for (int k = 0; k < cells.length; k++) {
                cells[k] = k == 2 ? new HeavyCell(i) : new Cell(k);
            }
            cells[i % 4].value += 7;
            int[][] ragged = {{1}, {2, 3}, {4, 5, i}};
            long sum = ragged[i % 3][ragged[i % 3].length - 1];
            for (Cell cell : cells) {
                sum = sum * 31 + cell.weight();
            }
            return sum;
        });
    }

    @Test
    void iteratorsBoxesAndResources() {
        assertAsOnJvm(9, i -> {
            int[] closed = {0};
            Long sum = 0L;
            try (Countdown countdown = new Countdown(i, closed)) {
                for (int number : countdown) {
                    sum += 60 / (number - 3);
                }
            } catch (ArithmeticException e) {
                sum = -sum;
            }
            return sum * 100 + closed[0] + OptionalInt.of(i).orElse(0) + Objects.hash(i, sum);
        });
    }

    @Test
    void functionsAreMadeChosenAndComposed() {
        assertAsOnJvm(9, i -> {
            IntUnaryOperator twice = k -> 2 * k + i;
            IntBinaryOperator join = i % 2 == 0 ? Math::max : Integer::sum;
            IntFunction<Cell> make = HeavyCell::new;
            Function<Cell, Integer> weigh = Cell::weight;
            Comparator<Cell> order = Comparator.comparingInt(Cell::weight);
            return join.applyAsInt(twice.andThen(twice).applyAsInt(3), weigh.apply(make.apply(i))) * 10
                    + order.compare(new Cell(500), make.apply(i));
        });
    }

    @Test
    void whatWouldNeedAHeapIsRefused() {
        assertFails(UnsupportedKernelException.class, () -> onDevice(1, i -> {
            Cell list = null;
            for (int k = 0; k < i; k++) {
                Cell head = new Cell(k);
                head.next = list;
                list = head;
            }
            return list == null ? 0 : list.value;
        }), "chain of objects");
        assertFails(UnsupportedKernelException.class, () -> onDevice(1, i -> {
            Cell a = new Cell(1);
            Cell b = new Cell(2);
            (i > 0 ? a : b).next = a;
            return a.next == b.next ? 1 : 0;
        }), "share on some paths");
        assertFails(UnsupportedKernelException.class, () -> onDevice(1, i -> {
            int[] older = {0, 1};
            int[] old = older;
            for (int k = 0; k < i; k++) {
                older = old;
                old = next(old);
            }
            return older[0] + old[0];
        }), "different iterations");
    }
}
