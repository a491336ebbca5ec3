package ferrule.internal.faults;

import static ferrule.internal.translate.FaultSites.RECORD_BYTES;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.streams.HostFunctionThreads;
import ferrule.internal.ordering.Binding;
import ferrule.internal.ordering.Timeline;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import jcuda.driver.JCudaDriver;

/**
 * One context's fault records. They are in pinned host memory, so a wait looks at them without a copy. This object's
 * lock guards them and all state of {@link Faults}.
 */
public final class FaultRecords {
    private static final int SLAB_BYTES = 64 << 10;

    /** Those that have a record, or a fault that the device has yet to report. */
    final Set<Faults> live = new LinkedHashSet<>();

    private final Binding context;
    private final List<Long> slabs = new ArrayList<>();
    private final Deque<Record> spare = new ArrayDeque<>();
    private boolean destroyed;

    /** Its first word is zero while it is spare. */
    static final class Record {
        final long address;
        final ByteBuffer slab;
        final int offset;

        Record(long start, ByteBuffer slab, int offset) {
            this.address = start + offset;
            this.slab = slab;
            this.offset = offset;
        }
    }

    public FaultRecords(Binding context) {
        this.context = context;
    }

    /** Returns null if it must {@link #grow} first. {@code lane} is a scope's, or null for a graph. */
    public synchronized Faults tryOpen(Object device, Timeline lane) {
        if (spare.isEmpty()) {
            return null;
        }
        Faults faults = new Faults(this, spare.pop(), device, lane);
        live.add(faults);
        return faults;
    }

    /** This may block in the driver. */
    public void grow() {
        long start = context.get("cuMemHostAlloc",
                at -> DriverNative.cuMemHostAlloc(at, SLAB_BYTES, JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP));
        ByteBuffer slab = NativeMemory.view(start, SLAB_BYTES);
        synchronized (this) {
            slabs.add(start);
            for (int offset = 0; offset < SLAB_BYTES; offset += RECORD_BYTES) {
                slab.putInt(offset, 0);
                spare.add(new Record(start, slab, offset));
            }
        }
    }

    void giveBack(Record record) {
        spare.push(record);
    }

    boolean areMapped() {
        return !destroyed && !context.life.hasEnded();
    }

    /** After a wait for the whole device: throws a fault of its work that nobody has been told of. */
    public void report(Object device) {
        if (HostFunctionThreads.includeCaller()) {
            return;
        }
        List<Faults> all;
        synchronized (this) {
            all = new ArrayList<>(live);
        }
        for (Faults faults : all) {
            if (faults.device == device) {
                faults.reportToOthers();
            }
        }
    }

    /** For when no work is left in the context. */
    public synchronized void destroy() {
        for (Faults faults : new ArrayList<>(live)) {
            faults.release();
        }
        destroyed = true;
        for (long slab : slabs) {
            context.call(() -> DriverNative.cuMemFreeHost(slab));
        }
    }
}
