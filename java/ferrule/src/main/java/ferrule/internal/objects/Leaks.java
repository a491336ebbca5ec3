package ferrule.internal.objects;

import ferrule.internal.core.Daemons;
import ferrule.internal.system.Logging;
import ferrule.internal.system.Settings;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Reports the arrays and scopes that become unreachable while they are open, and closes them where that is safe. */
final class Leaks {
    private static final String SETTING = "ferrule.debug.leaks";
    private static final long LOOK_MILLIS = 500;
    /** After this many, a report comes only each time that the count has doubled. */
    private static final int ALWAYS_REPORTED = 16;

    private static final ReferenceQueue<Object> UNREACHABLE = new ReferenceQueue<>();
    private static final AtomicBoolean RUNNING = new AtomicBoolean();
    private static volatile boolean tracing;
    private static long count;

    private static final class Guard extends PhantomReference<Object> {
        final Resource resource;
        /** Null unless tracing. */
        final Throwable origin;

        Guard(Object anchor, Resource resource, Throwable origin) {
            super(anchor, UNREACHABLE);
            this.resource = resource;
            this.origin = origin;
        }
    }

    private Leaks() {
    }

    /** To be called before there is anything to leak, since it throws for a wrong setting. */
    static void readSetting() {
        tracing = Settings.flag(SETTING, false);
    }

    /** Every way to use the resource must lead through the anchor, and the resource must not refer to that. */
    static void watch(Object anchor, Resource resource) {
        resource.leakGuard = new Guard(anchor, resource, tracing ? new Throwable("It was made here") : null);
        if (!RUNNING.get() && RUNNING.compareAndSet(false, true)) {
            Daemons.create(Leaks::run, "Ferrule leaks").start();
        }
    }

    private static void run() {
        do {
            while (OpenContexts.exist()) {
                awaitLeak();
            }
            RUNNING.set(false);
        } while (OpenContexts.exist() && RUNNING.compareAndSet(false, true));
    }

    private static void awaitLeak() {
        try {
            Guard guard = (Guard) UNREACHABLE.remove(LOOK_MILLIS);
            if (guard != null && !guard.resource.isClosed()) {
                clearUp(guard.resource, guard.origin);
            }
        } catch (InterruptedException e) {
            Logging.debug("The thread that looks for leaks was interrupted, and goes on until all devices are closed");
        } catch (RuntimeException e) {
            Logging.error("Leaked memory could not be freed", e);
        }
    }

    private static void clearUp(Resource leaked, Throwable origin) {
        long bytes = leaked.bytes;
        boolean spared = leaked.exposed;
        for (Resource part : leaked.parts()) {
            bytes += part.bytes;
            spared |= part.exposed && leaked.giveToDevice(part);
        }
        if (!leaked.exposed) {
            leaked.close();
        }
        if (++count <= ALWAYS_REPORTED || origin != null || Long.bitCount(count) == 1) {
            Logging.warning("Leak " + count + ": the " + leaked.what + " with " + bytes + " bytes became unreachable"
                    + " without being closed. " + (spared ? "Memory whose address was handed out stays until its"
                    + " device is closed." : "Ferrule has closed it.")
                    + (origin == null ? " Run with -D" + SETTING + "=true to see where it was made." : ""), origin);
        }
    }
}
