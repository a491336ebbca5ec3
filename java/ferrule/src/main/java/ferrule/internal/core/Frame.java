package ferrule.internal.core;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/**
 * Everything that one call holds: scratch memory, the Java objects that CUDA refers to, and the copies to make back.
 *
 * <p>Frames come from two fixed pools, not from a thread local, so a callback can re-enter and ten thousand virtual
 * threads cost no more than a few hundred. In the first pool a frame belongs to one thread for that thread's life, and
 * opening it takes no atomic instruction. The second serves nested calls, and threads whose place is taken.
 */
public final class Frame extends Scratch implements AutoCloseable {
    /** For how long CUDA uses the host memory that the call is given. */
    public enum Use { DURING_CALL, BY_STREAM, BY_GRAPH }

    private static final int CAPACITY = 16 * 1024;
    private static final int SLOTS = 128;
    // Plain arrays, since atomic ones add a twentieth to the time of loading. A race to fill a slot only drops a frame.
    private static final Frame[] OWNED = new Frame[SLOTS];
    private static final Frame[] POOL = new Frame[SLOTS];
    private static final AtomicIntegerFieldUpdater<Frame> TAKEN =
            AtomicIntegerFieldUpdater.newUpdater(Frame.class, "taken");
    private static final AtomicReferenceFieldUpdater<Frame, Owner> OWNER =
            AtomicReferenceFieldUpdater.newUpdater(Frame.class, Owner.class, "owner");
    private static final Use[] USES = Use.values();

    /** Null outside the first pool, and for a moment to a thread that races with the frame's maker. */
    private volatile Owner owner;
    private volatile int taken;
    private String function;
    /** An ordinal, since storing a reference in a long-lived object costs a barrier. */
    private int use;
    /** Null on the common path, where a call holds nothing but scratch memory. */
    private Held held;

    private static final class Held {
        final List<Object> borrowed = new ArrayList<>();
        final List<Block> staged = new ArrayList<>();
        final List<Runnable> writeBacks = new ArrayList<>();
        final List<Runnable> onClose = new ArrayList<>(0);
        String stagedName;
    }

    /** Weak, so that a dead thread's class loader can go. */
    private static final class Owner extends WeakReference<Thread> {
        Owner() {
            super(Thread.currentThread());
        }

        boolean isGone() {
            Thread thread = get();
            return thread == null || thread.getState() == Thread.State.TERMINATED;
        }
    }

    private Frame(int capacity) {
        super(capacity);
    }

    @SuppressWarnings("deprecation")
    public static Frame open(String function) {
        Thread thread = Thread.currentThread();
        int home = (int) thread.getId() & (SLOTS - 1);
        Frame frame = OWNED[home];
        Owner owner = frame == null ? null : frame.owner;
        if (owner != null && owner.get() == thread && frame.taken == 0) {
            TAKEN.lazySet(frame, 1);
        } else {
            claim(home);
            frame = search(home);
        }
        if (frame.function != function) {
            frame.function = function;
        }
        return frame;
    }

    /** A frame outside the pool, for data that CUDA keeps after the call. Its owner closes it. */
    public static Frame lasting(String function) {
        Frame frame = new Frame(0);
        frame.function = function;
        return frame;
    }

    /** Makes a place in the first pool this thread's from its next call on, unless a living thread has it. */
    private static void claim(int home) {
        Frame frame = OWNED[home];
        if (frame == null) {
            frame = new Frame(CAPACITY);
            frame.owner = new Owner();
            OWNED[home] = frame;
            return;
        }
        Owner former = frame.owner;
        if (former != null && former.isGone()) {
            OWNER.compareAndSet(frame, former, new Owner());
        }
    }

    private static Frame search(int home) {
        for (int i = 0; i < SLOTS; i++) {
            int slot = (home + i) & (SLOTS - 1);
            Frame frame = POOL[slot];
            if (frame == null) {
                frame = new Frame(CAPACITY);
                POOL[slot] = frame;
            }
            if (TAKEN.compareAndSet(frame, 0, 1)) {
                return frame;
            }
        }
        return new Frame(0);
    }

    public String function() {
        return function;
    }

    public void usedAfterReturn() {
        use = Use.BY_STREAM.ordinal();
    }

    public void keptByGraph() {
        use = Use.BY_GRAPH.ordinal();
    }

    public Use use() {
        return USES[use];
    }

    /** Returns a slot for a result that goes to index 0 of an array of this length. */
    public long slotFor(int length, String name) {
        Check.length(length, 1, function, name);
        return slot();
    }

    /** Checks that an array has {@code count} elements. False means that it is null, which a count of 0 allows. */
    public boolean holds(Object[] values, String name, long count) {
        if (values == null && count == 0) {
            return false;
        }
        Check.length(Check.required(values, function, name).length, count, function, name);
        return true;
    }

    public <T> T element(T[] values, String name, int index) {
        return values[index] != null ? values[index] : Check.required(null, function, name + "[" + index + "]");
    }

    /** Keeps an object reachable for as long as CUDA uses it. */
    public void borrow(Object object) {
        held().borrowed.add(object);
    }

    /** Returns native memory that stands in for a Java array or list for as long as CUDA uses it. */
    public long stage(long bytes, String name) {
        if (use() == Use.BY_GRAPH) {
            throw movesInGraph(name);
        }
        // The padding ends a text, and absorbs a driver that writes an int where it documents a bool.
        long padded = Check.plus(bytes, 8);
        if (use() == Use.DURING_CALL) {
            long at = reserve(padded);
            NativeMemory.copy(at + bytes, slot(), 8);
            return at;
        }
        Block block = new Block(padded);
        held().staged.add(block);
        held.stagedName = name;
        return block.address;
    }

    /** Refuses the call if it uses a Java array or list, for a stream that turns out to be capturing. */
    public void refuseStaged() {
        if (hasStaged()) {
            throw movesInGraph(held.stagedName);
        }
    }

    private IllegalArgumentException movesInGraph(String name) {
        return Check.wrong(function, name, "is a Java array or a list of pointers, but a graph keeps its address after"
                + " the call, and such memory can move; use pinned memory or a direct buffer");
    }

    public void onWriteBack(Runnable copy) {
        held().writeBacks.add(copy);
    }

    /** Copies what CUDA wrote to the Java arrays and lists that were staged. */
    public void writeBack() {
        if (held != null) {
            for (Runnable copy : held.writeBacks) {
                copy.run();
            }
        }
    }

    /** Adds an action for after the frame is given back. It may throw; the others run all the same. */
    public void onClose(Runnable action) {
        held().onClose.add(action);
    }

    public boolean holdsNothing() {
        return held == null;
    }

    public boolean hasStaged() {
        return held != null && !held.staged.isEmpty();
    }

    public boolean hasWriteBacks() {
        return held != null && !held.writeBacks.isEmpty();
    }

    public List<Object> borrowed() {
        return held == null ? Collections.emptyList() : held.borrowed;
    }

    /** Hands the staged memory over to a caller who will close it. */
    public List<Block> takeStaged() {
        List<Block> staged = new ArrayList<>(held().staged);
        held.staged.clear();
        return staged;
    }

    private Held held() {
        if (held == null) {
            held = new Held();
        }
        return held;
    }

    @Override
    public void close() {
        Held released = held;
        if (released != null) {
            held = null;
            for (Block block : released.staged) {
                block.close();
            }
        }
        use = 0;
        reset();
        TAKEN.lazySet(this, 0);
        if (released != null) {
            runFrom(0, released.onClose);
        }
    }

    private static void runFrom(int index, List<Runnable> actions) {
        if (index < actions.size()) {
            try {
                actions.get(index).run();
            } finally {
                runFrom(index + 1, actions);
            }
        }
    }
}
