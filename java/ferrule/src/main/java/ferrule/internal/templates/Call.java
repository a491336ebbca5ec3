package ferrule.internal.templates;

import ferrule.internal.faults.Faults;
import ferrule.internal.lambdas.Captures;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Work;
import java.util.ArrayList;
import java.util.List;

/** One launch's arguments, in order. Nothing checks them against the kernel. */
public final class Call {
    private final List<Long> values = new ArrayList<>();
    private final List<Memory> read = new ArrayList<>();
    private final List<Memory> written = new ArrayList<>();
    private final Faults faults;

    public Call() {
        faults = null;
    }

    /** Starts with the arguments of a translated function, which only reads its arrays. */
    public Call(Captures captures) {
        faults = captures.faults;
        for (long parameter : captures.parameters) {
            values.add(parameter);
        }
        for (Memory array : captures.arrays) {
            if (array != null) {
                read.add(array);
            }
        }
    }

    /** An integer of any size, or a number's bits. */
    public Call value(long bits) {
        values.add(bits);
        return this;
    }

    /** Null gives a null pointer. */
    public Call reads(Memory memory) {
        return pointer(memory, read);
    }

    /** Null gives a null pointer. */
    public Call writes(Memory memory) {
        return pointer(memory, written);
    }

    private Call pointer(Memory memory, List<Memory> uses) {
        if (memory == null) {
            return value(0);
        }
        uses.add(memory);
        return value(memory.address);
    }

    public void addTo(Work work, Launcher kernel, long blocks, int threads) {
        long[] cells = new long[values.size()];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = values.get(i);
        }
        read.forEach(work::reads);
        written.forEach(work::writes);
        work.launch(kernel, new int[] {Math.toIntExact(blocks), 1, 1, threads, 1, 1}, cells, faults);
    }

    /** For a launch that relies on no earlier one's view of an array that others can reach. */
    public void launch(Queue scope, Launcher kernel, long blocks, int threads) {
        Work work = new Work(scope);
        addTo(work, kernel, blocks, threads);
        work.submit();
    }
}
