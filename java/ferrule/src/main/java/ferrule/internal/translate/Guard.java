package ferrule.internal.translate;

import java.nio.ByteBuffer;

/** The conditions on a launch under which the kernel's entry with fewer checks is right. */
public final class Guard {
    private static final int CONSTANT = 0;
    private static final int PARAMETER = 1;
    private static final int THREADS = 2;
    private static final int BLOCKS = 3;
    private static final int PLUS = 4;
    private static final int MINUS = 5;
    private static final int TIMES = 6;
    private static final int QUOTIENT = 7;
    private static final int MIN = 8;
    private static final int MAX = 9;

    private final byte[] operations;
    private final long[] first;
    private final long[] second;

    Guard(ByteBuffer in) {
        operations = new byte[in.getInt()];
        first = new long[operations.length];
        second = new long[operations.length];
        for (int i = 0; i < operations.length; i++) {
            operations[i] = in.get();
            first[i] = in.getLong();
            second[i] = in.getLong();
        }
    }

    /** {@code shape} has the blocks in x, y and z, and then the threads of a block. */
    public boolean holds(long[] parameters, int[] shape) {
        long[] values = new long[operations.length];
        try {
            for (int i = 0; i < values.length; i++) {
                int operation = operations[i];
                int a = (int) first[i];
                if (operation <= BLOCKS) {
                    values[i] = operation == CONSTANT ? first[i] : operation == PARAMETER ? parameters[a]
                            : shape[operation == THREADS ? 3 + a : a];
                } else if (operation <= MAX) {
                    values[i] = apply(operation, values[a], values[(int) second[i]]);
                } else if (values[a] > values[(int) second[i]]) {
                    return false;
                }
            }
            return true;
        } catch (ArithmeticException overflow) {
            return false;
        }
    }

    private static long apply(int operation, long a, long b) {
        switch (operation) {
            case PLUS:
                return Math.addExact(a, b);
            case MINUS:
                return Math.subtractExact(a, b);
            case TIMES:
                return Math.multiplyExact(a, b);
            case QUOTIENT:
                return b == -1 ? Math.negateExact(a) : a / b;
            case MIN:
                return Math.min(a, b);
            default:
                return Math.max(a, b);
        }
    }
}
