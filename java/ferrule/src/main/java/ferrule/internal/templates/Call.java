package ferrule.internal.templates;

import ferrule.internal.faults.Faults;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import java.util.Arrays;

/** One launch's arguments, in order. Nothing checks them against the kernel. */
public final class Call {
    private static final int ROOM = 12;

    private long[] values;
    private int count;
    private Memory[] arrays;
    private boolean[] written;
    private int arrayCount;
    private final Faults faults;

    public Call() {
        this(new long[0], new Memory[0], new boolean[0], null);
    }

    /** Starts with the arguments of translated code. {@code faults} may be null. */
    public Call(long[] values, Memory[] arrays, boolean[] written, Faults faults) {
        count = values.length;
        arrayCount = arrays.length;
        this.values = Arrays.copyOf(values, count + ROOM);
        this.arrays = Arrays.copyOf(arrays, arrayCount + ROOM);
        this.written = Arrays.copyOf(written, arrayCount + ROOM);
        this.faults = faults;
    }

    /** An integer of any size, or a number's bits. */
    public Call value(long bits) {
        values = count < values.length ? values : Arrays.copyOf(values, 2 * count);
        values[count++] = bits;
        return this;
    }

    /** Null gives a null pointer. */
    public Call reads(Memory memory) {
        return array(memory, false);
    }

    /** Null gives a null pointer. */
    public Call writes(Memory memory) {
        return array(memory, true);
    }

    private Call array(Memory memory, boolean isWritten) {
        if (memory == null) {
            return value(0);
        }
        if (isWritten) {
            memory.requireWritable();
        }
        if (arrayCount == arrays.length) {
            arrays = Arrays.copyOf(arrays, 2 * arrayCount);
            written = Arrays.copyOf(written, 2 * arrayCount);
        }
        arrays[arrayCount] = memory;
        written[arrayCount++] = isWritten;
        return value(memory.address);
    }

    public void launch(Queue scope, Launcher kernel, long blocks, int threads) {
        kernel.launch(scope, new int[] {Math.toIntExact(blocks), 1, 1, threads, 1, 1}, Arrays.copyOf(values, count),
                arrays, written, faults);
    }
}
