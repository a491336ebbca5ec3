package ferrule.internal.ordering;

import static jcuda.driver.CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED;

import ferrule.internal.core.BriefLock;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.lifetime.Lifetime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntSupplier;
import jcuda.driver.CUevent_flags;

/** Makes brief driver calls in one context from any thread, and recycles that context's events. */
public final class Binding {
    public final long value;
    /** Ends when the last device is closed, or when other code resets or destroys the context. */
    public final Lifetime life;

    private final BriefLock lock = new BriefLock();
    private final Deque<Long> spareEvents = new ArrayDeque<>();

    /** A driver call that writes one word. */
    public interface Producer {
        int writeTo(long address);
    }

    public Binding(long value, Lifetime life) {
        this.value = value;
        this.life = life;
    }

    public static void check(int status, String function) {
        if (status != 0) {
            throw DriverErrors.exception(status, function);
        }
    }

    /**
     * Returns the status of calls that are made with the context current, and that disturb no capture. They must not
     * block in Java, where a virtual thread would change its carrier.
     */
    public int call(IntSupplier calls) {
        int mode = life.hasEnded() ? -CUDA_ERROR_CONTEXT_IS_DESTROYED : ShortcutNative.enter(value);
        if (mode < 0) {
            return -mode;
        }
        try {
            return calls.getAsInt();
        } finally {
            ShortcutNative.leave(mode);
        }
    }

    /** Returns the word that a call writes, or its negated status. No handle or address is negative. */
    public long attempt(Producer producer) {
        try (Frame frame = Frame.open("a driver call")) {
            long at = frame.slot();
            int status = call(() -> producer.writeTo(at));
            return status == 0 ? frame.getLong(at) : -status;
        }
    }

    public long get(String function, Producer producer) {
        long result = attempt(producer);
        check((int) -Math.min(result, 0), function);
        return result;
    }

    /** Returns an event, or a negated status. */
    long takeEvent() {
        Long spare;
        lock.lock();
        try {
            spare = spareEvents.poll();
        } finally {
            lock.unlock();
        }
        return spare != null ? spare
                : attempt(at -> DriverNative.cuEventCreate(at, CUevent_flags.CU_EVENT_DISABLE_TIMING));
    }

    void recycle(long event) {
        lock.lock();
        try {
            spareEvents.push(event);
        } finally {
            lock.unlock();
        }
    }

    /** For when nothing uses the context any more. */
    void destroyEvents() {
        spareEvents.forEach(event -> call(() -> DriverNative.cuEventDestroy_v2(event)));
        spareEvents.clear();
    }
}
