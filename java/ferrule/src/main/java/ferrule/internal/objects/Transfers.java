package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.core.Frame;
import ferrule.internal.faults.Faults;
import ferrule.internal.observe.FlightEvent;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.pool.Chunk;
import ferrule.internal.staging.StagedCopy;
import ferrule.internal.transfer.HostData;
import ferrule.internal.transfer.Pump;
import java.util.ArrayList;
import java.util.List;

/** One copy between an array and the host. The host's data is not used after it has returned. */
public final class Transfers {
    /** The driver takes this much pageable memory into the stream's own commands, and waits for nothing. */
    private static final int INLINE_BYTES = 64 << 10;
    /** Up to this, a copy goes through one pinned chunk in the array's own stream. */
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int PAGE = 4096;
    private static final int PINNED_PIECE = 1 << 30;

    private final Memory memory;
    private final HostData host;
    private final boolean toDevice;
    private final Context context;

    private Transfers(Memory memory, HostData host, boolean toDevice) {
        this.memory = memory;
        this.host = host;
        this.toDevice = toDevice;
        context = memory.resource.context;
    }

    public static void copy(Memory memory, HostData host, boolean toDevice) {
        if (toDevice) {
            memory.requireWritable();
        }
        Object event = FlightEvent.COPY.begin();
        Transfers transfer = new Transfers(memory, host, toDevice);
        memory.atHome(queue -> memory.resource.using(Resource.returningNull(() -> transfer.run(queue))));
        if (event != null) {
            FlightEvent.COPY.end(event, toDevice, memory.bytes);
        }
    }

    private void run(Queue queue) {
        move(queue);
        if (!toDevice) {
            queue.reportFaults();
            Faults ofWriter = memory.allocation.faults;
            if (ofWriter != null) {
                ofWriter.reportToOthers();
            }
        }
    }

    private void move(Queue queue) {
        boolean isDefault = queue.timeline.kind == Timeline.Kind.STREAM;
        if (memory.allocation.pinned) {
            onCpu(queue);
        } else if (queue.capture != null) {
            record(queue);
        } else if (!isDefault && queue.timeline.isCapturedByOthers()) {
            throw new IllegalStateException("Cannot copy between the host and a scope whose stream jcuda.* code is"
                    + " capturing; use Device.captureScope");
        } else if (memory.bytes == 0) {
            return;
        } else if (memory.bytes <= CHUNK_BYTES) {
            Point done = small(queue);
            if (isDefault) {
                context.await(done, queue.waiter, Long.MAX_VALUE);
            }
        } else if (isDefault) {
            // Other threads go on using the default stream meanwhile.
            queue.synchronize();
            Queue.inSpareLane(memory.resource, queue.waiter, this::large);
        } else {
            large(queue);
        }
    }

    private void onCpu(Queue queue) {
        context.await(memory.allocation.usage.pending(), queue.waiter);
        memory.resource.holding(() -> {
            for (long done = 0; done < memory.bytes; done += PINNED_PIECE) {
                host.move(toDevice, done, memory.address + done, (int) Math.min(PINNED_PIECE, memory.bytes - done));
            }
            return null;
        });
    }

    /** Every replay starts from the values that the host has now. */
    private void record(Queue queue) {
        if (!toDevice) {
            queue.requireRunning("read an array");
        }
        Memory snapshot = Allocations.pinned(queue, memory.bytes);
        copy(snapshot, host, true);
        Fills.copy(memory, snapshot, queue);
    }

    private Point small(Queue queue) {
        if (toDevice && memory.bytes <= INLINE_BYTES) {
            try (Frame frame = Frame.open("cuMemcpyHtoD")) {
                long scratch = frame.reserve(memory.bytes);
                host.move(true, 0, scratch, (int) memory.bytes);
                return send(queue, scratch);
            }
        }
        Chunk chunk = context.allocator().forStaging(Long.highestOneBit(2 * Math.max(memory.bytes, PAGE) - 1));
        List<Point> uses = new ArrayList<>(1);
        try {
            if (toDevice) {
                host.move(true, 0, chunk.address, (int) memory.bytes);
            }
            Point done = send(queue, chunk.address);
            uses.add(done);
            if (!toDevice) {
                context.await(done, queue.waiter, Long.MAX_VALUE);
                host.move(false, 0, chunk.address, (int) memory.bytes);
            }
            return done;
        } finally {
            context.allocator().retire(chunk, uses, false, null);
        }
    }

    private Point send(Queue queue, long buffer) {
        return queue.submit(function(), toDevice ? memory : null, toDevice ? null : memory,
                stream -> Pump.copy(toDevice, memory.address, buffer, memory.bytes, stream));
    }

    /** The pieces go through other streams. The lane's tick stays open meanwhile, and so stands for all of them. */
    private Void large(Queue lane) {
        // First, since the wait may be long and other threads can add work meanwhile.
        lane.synchronize();
        lane.begin();
        try {
            List<Point> before = lane.order(toDevice ? memory : null, toDevice ? null : memory);
            context.await(before, lane.waiter);
            context.await(lane.timeline.markEarlierWork(), lane.waiter, Long.MAX_VALUE);
            Exiting.guard(() -> Threads.onPlatform(Threads.COPIERS, () -> staged(lane.stream)));
        } finally {
            lane.end(toDevice);
        }
        // The last piece of an upload may still be in the lane, and a method of the device promises to be done.
        if (lane.scope == null) {
            lane.synchronize();
        }
        return null;
    }

    private Void staged(long stream) {
        int status = context.binding.call(() -> host.stage(toDevice, memory.address, memory.bytes, stream));
        if (status == StagedCopy.NOT_STAGED) {
            new Pump(context.streams, context.allocator(), host, toDevice, memory.address, memory.bytes).run();
        } else {
            check(status, function());
        }
        return null;
    }

    private String function() {
        return toDevice ? "cuMemcpyHtoD" : "cuMemcpyDtoH";
    }
}
