package ferrule.internal.faults;

import static ferrule.internal.translate.FaultSites.RECORD_BYTES;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Waiter;
import ferrule.internal.system.Logging;
import ferrule.internal.translate.FaultSites;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The faults of one scope's or graph's kernels. Each is thrown once to its owner. Before that, it is thrown once to
 * anybody else who reads what the kernel wrote or waits for the device, without taking it from an open scope.
 */
public final class Faults {
    public final long address;

    final Object device;

    private final FaultRecords records;
    private final boolean ofGraph;
    /** Of the kernels that were given the record, by tag. */
    private final Map<Integer, FaultSites> kernels = new ConcurrentHashMap<>();
    private volatile FaultSites latest;
    /** Null once no kernel can write it. */
    private FaultRecords.Record record;
    /** Where the kernels run, until {@link #end} has the points that they all precede. */
    private volatile Timeline timeline;
    private List<Point> end;
    private int collected;
    /** A copy of the record. */
    private ByteBuffer fault;
    private boolean othersKnow;

    Faults(FaultRecords records, FaultRecords.Record record, Object device, Timeline lane) {
        this.records = records;
        this.record = record;
        this.address = record.address;
        this.device = device;
        this.timeline = lane;
        this.ofGraph = lane == null;
    }

    /** Precedes each launch of a kernel that is given the record. */
    public void expect(FaultSites kernel) {
        if (latest != kernel) {
            kernels.putIfAbsent(kernel.tag, kernel);
            latest = kernel;
        }
    }

    /** For each launch of a graph. */
    public void runIn(Timeline stream) {
        timeline = stream;
    }

    /** After a wait for the scope, or for a stream that has launched the graph. */
    public void report() {
        report(true);
    }

    public void reportToOthers() {
        report(false);
    }

    private void report(boolean toOwner) {
        awaitAndCollect();
        ByteBuffer reported;
        synchronized (records) {
            if (fault == null || othersKnow && !toOwner) {
                return;
            }
            reported = fault;
            othersKnow = true;
            if (toOwner || ofGraph) {
                fault = null;
            }
            if (record == null) {
                records.live.remove(this);
            }
        }
        Faults.<RuntimeException>raise(exception(reported));
    }

    /** The thread that has claimed the record may still be filling it. */
    private void awaitAndCollect() {
        int before;
        List<Point> points;
        synchronized (records) {
            if (!isClaimed()) {
                return;
            }
            before = collected;
            points = end != null ? end
                    : timeline == null ? Collections.emptyList() : Collections.singletonList(timeline.tail());
        }
        points.forEach(Waiter.PATIENT::await);
        synchronized (records) {
            if (collected == before) {
                collect();
            }
        }
    }

    private boolean isClaimed() {
        return record != null && records.areMapped() && record.slab.getInt(record.offset) != 0;
    }

    private void collect() {
        if (isClaimed()) {
            if (fault == null || othersKnow) {
                fault = ByteBuffer.wrap(NativeMemory.bytesAt(address, RECORD_BYTES)).order(ByteOrder.nativeOrder());
                othersKnow = false;
            }
            record.slab.putInt(record.offset, 0);
            collected++;
        }
    }

    /** No more kernels will be given the record, and those that were precede these points. */
    public void closeAfter(List<Point> points) {
        synchronized (records) {
            end = points;
        }
        for (Point point : points) {
            if (!point.hasPassed()) {
                Point.afterAll(points, this::release);
                return;
            }
        }
        release();
    }

    public boolean isOver() {
        synchronized (records) {
            return record == null && fault == null;
        }
    }

    /** A device keeps one fault that nobody has waited for, so that a server's abandoned requests pile up none. */
    void release() {
        ByteBuffer dropped;
        synchronized (records) {
            if (record == null) {
                return;
            }
            collect();
            records.giveBack(record);
            record = null;
            boolean unknown = fault != null && !othersKnow;
            dropped = unknown && records.live.stream().anyMatch(other -> other != this && other.record == null
                    && other.device == device) ? fault : null;
            if (!unknown || dropped != null) {
                records.live.remove(this);
            }
        }
        if (dropped != null) {
            Logging.warning("A kernel failed, and its scope or graph was closed without a wait", exception(dropped));
        }
    }

    private Throwable exception(ByteBuffer of) {
        return kernels.get(of.getInt(0)).exception(of);
    }

    /** Kotlin may throw a checked exception. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
