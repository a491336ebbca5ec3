package ferrule.internal.transfer;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.ordering.Binding;
import ferrule.internal.ordering.Lane;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Streams;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Waiter;
import ferrule.internal.pool.Allocator;
import ferrule.internal.pool.Chunk;
import ferrule.internal.staging.StagedCopy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A large copy of data that only Java code can reach, shared out among threads as the bridge does for arrays. Each
 * thread fills or empties one pinned piece while its other is on the bus.
 */
public final class Pump {
    private static final int SMALL_PIECE = 256 << 10;
    private static final int LARGE_PIECE = 2 << 20;
    private static final long LARGE_PIECES_FROM = 64 << 20;
    /** Waking a thread for less costs more than it saves. */
    private static final long BYTES_A_THREAD = 1 << 20;

    private final Streams streams;
    private final Allocator allocator;
    private final HostData host;
    private final boolean toDevice;
    private final long device;
    private final long bytes;
    private final int piece;
    private final AtomicLong next = new AtomicLong();
    private final AtomicInteger atWork = new AtomicInteger();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    public Pump(Streams streams, Allocator allocator, HostData host, boolean toDevice, long device, long bytes) {
        this.streams = streams;
        this.allocator = allocator;
        this.host = host;
        this.toDevice = toDevice;
        this.device = device;
        this.bytes = bytes;
        piece = bytes < LARGE_PIECES_FROM ? SMALL_PIECE : LARGE_PIECE;
    }

    /** On a platform thread, once no other work uses the device memory. Returns when the copy is complete. */
    public void run() {
        StagedCopy.recruit(bytes / BYTES_A_THREAD - 1, this::work);
        work();
        while (atWork.get() > 0) {
            Thread.yield();
        }
        if (failure.get() instanceof Error) {
            throw (Error) failure.get();
        } else if (failure.get() != null) {
            throw (RuntimeException) failure.get();
        }
    }

    /** Harmless at any time, even long after the copy has returned. */
    private void work() {
        atWork.incrementAndGet();
        try {
            if (next.get() < bytes) {
                inOwnLane();
            }
        } catch (RuntimeException | Error e) {
            next.set(bytes);
            failure.compareAndSet(null, e);
        } finally {
            atWork.decrementAndGet();
        }
    }

    private void inOwnLane() {
        Lane lane = streams.takeLane();
        List<Chunk> buffers = new ArrayList<>();
        try {
            while (buffers.size() < 2) {
                buffers.add(allocator.forStaging(piece));
            }
            movePieces(lane.timeline, buffers);
        } finally {
            try {
                // After a failure too, nothing may reach the device once the copy has returned.
                Waiter.PATIENT.await(lane.timeline.tail());
            } finally {
                buffers.forEach(buffer -> allocator.retire(buffer, Collections.emptyList(), false, null));
                streams.giveBack(lane);
            }
        }
    }

    private void movePieces(Timeline lane, List<Chunk> buffers) {
        Point[] onTheBus = new Point[2];
        long[] offsets = new long[2];
        int side = 0;
        do {
            long buffer = buffers.get(side).address;
            if (onTheBus[side] != null) {
                Waiter.PATIENT.await(onTheBus[side]);
                onTheBus[side] = null;
                if (!toDevice) {
                    host.move(false, offsets[side], buffer, sizeAt(offsets[side]));
                }
            }
            offsets[side] = next.getAndAdd(piece);
            if (offsets[side] < bytes) {
                if (toDevice) {
                    host.move(true, offsets[side], buffer, sizeAt(offsets[side]));
                }
                onTheBus[side] = send(lane, offsets[side], buffer);
            }
            side = 1 - side;
        } while (onTheBus[0] != null || onTheBus[1] != null);
    }

    private Point send(Timeline lane, long offset, long buffer) {
        long tick = lane.begin();
        try {
            Binding.check(lane.context.call(() -> copy(toDevice, device + offset, buffer, sizeAt(offset), lane.stream)),
                    "cuMemcpyAsync");
            return new Point(lane, tick);
        } finally {
            lane.end(true);
        }
    }

    public static int copy(boolean toDevice, long device, long host, long bytes, long stream) {
        return toDevice ? DriverNative.cuMemcpyHtoDAsync_v2(device, host, bytes, stream)
                : DriverNative.cuMemcpyDtoHAsync_v2(host, device, bytes, stream);
    }

    private int sizeAt(long offset) {
        return (int) Math.min(piece, bytes - offset);
    }
}
