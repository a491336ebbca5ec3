package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.VirtualThreadContexts;
import java.util.HashMap;
import java.util.Map;

/**
 * The user's {@code jcuda.*} code, run on the user's thread. The pointers that it asks for count as a stream's work.
 */
public final class Action {
    private static final ThreadLocal<Action> CURRENT = new ThreadLocal<>();

    private final Queue queue;
    /** One view of each array, since a loop may ask for the pointers of many slices. */
    private final Map<Allocation, Memory> used = new HashMap<>();

    private Action(Queue queue) {
        this.queue = queue;
    }

    public static void run(Queue queue, Runnable work) {
        Action outer = CURRENT.get();
        Action action = new Action(queue);
        queue.resource.using(() -> {
            CURRENT.set(action);
            try {
                withContext(queue.resource.context, work);
            } finally {
                CURRENT.set(outer);
                action.noteAgain();
            }
            return null;
        });
    }

    /** Leaves the thread's own context as it was. */
    static void withContext(Context context, Runnable work) {
        if (VirtualThreadContexts.apply()) {
            VirtualThreadContexts.with(context.handle(), work);
            return;
        }
        check(DriverNative.cuCtxPushCurrent_v2(context.value), "cuCtxPushCurrent");
        try {
            work.run();
        } finally {
            DriverNative.cuCtxPopCurrent_v2(0);
        }
    }

    /** The queue of the calling thread's action, if that is still open and in this context; or null. */
    static Queue queueIn(Context context) {
        Action action = CURRENT.get();
        return action != null && action.queue.resource.context == context && !action.queue.resource.isClosed()
                ? action.queue : null;
    }

    static void uses(Memory memory, Queue queue) {
        Action action = CURRENT.get();
        if (action != null && action.queue == queue) {
            action.used.merge(memory.allocation, memory, (one, other) -> one.isReadOnly() ? other : one);
        }
    }

    /** The stream has now been given the work. What was closed meanwhile waits for every stream. */
    private void noteAgain() {
        for (Memory memory : used.values()) {
            try {
                memory.noteUse(queue);
            } catch (IllegalStateException e) {
                if (!memory.resource.isClosed() && !queue.resource.isClosed()
                        && !queue.resource.context.life.hasEnded()) {
                    throw e;
                }
            }
        }
    }
}
