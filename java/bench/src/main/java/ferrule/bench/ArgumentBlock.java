package ferrule.bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.ToLongFunction;

/**
 * Kernel arguments at their cheapest, for bindings that leave them to the user: native memory that is allocated once
 * and rewritten for each launch, with no checks.
 */
final class ArgumentBlock {
    private static final int SLOT = 8;
    private static final int VALUES = 12 * SLOT;

    private final ByteBuffer memory = ByteBuffer.allocateDirect(2 * VALUES).order(ByteOrder.nativeOrder());
    final long address;

    ArgumentBlock(ToLongFunction<ByteBuffer> addressOf) {
        address = addressOf.applyAsLong(memory);
    }

    void write4(int n, long data) {
        memory.putInt(value(0), n);
        for (int i = 1; i < 4; i++) {
            memory.putLong(value(i), data);
        }
    }

    void write12(int n, long data) {
        for (int i = 0; i < 3; i++) {
            memory.putInt(value(i), n);
            memory.putFloat(value(3 + i), 1 + i);
        }
        for (int i = 6; i < 12; i++) {
            memory.putLong(value(i), data);
        }
    }

    /** Enters an argument in the list, and returns where its value goes. */
    private int value(int index) {
        memory.putLong(index * SLOT, address + VALUES + index * SLOT);
        return VALUES + index * SLOT;
    }
}
