package ferrule.internal.driver.context;

import ferrule.internal.core.BriefLock;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;

/** What the bindings tell the object API, which keeps memory and marks streams in the contexts that they share. */
public final class Tenants {
    /** Held while one of Ferrule's own threads uses a context. */
    private static final BriefLock LOCK = new BriefLock();
    private static final List<Long> ENDING = new ArrayList<>();
    /** Once is enough: in a busy server there is always something more to give back. */
    private static final ThreadLocal<Boolean> RETRYING = new ThreadLocal<>();

    private static volatile Tenant tenant;

    /** The object API. */
    public interface Tenant {
        /** The stream is about to be destroyed, perhaps with work in flight. */
        void streamEnding(Lifetime stream);

        /** Frees the unused memory that it keeps in the context. Returns whether there was any. */
        boolean giveBack(long context);
    }

    private Tenants() {
    }

    public static void register(Tenant only) {
        tenant = only;
    }

    public static void streamEnding(CUstream stream) {
        Tenant told = tenant;
        Lifetime lifetime = told == null ? null : Handles.known(stream, CUstream.class);
        if (lifetime != null) {
            told.streamEnding(lifetime);
        }
    }

    /** Returns the status of an allocation that has failed, after another attempt if pooled memory was in its way. */
    public static int retry(int status, long bytes, IntSupplier allocation) {
        Tenant asked = tenant;
        if (status == CUresult.CUDA_ERROR_OUT_OF_MEMORY && asked != null && RETRYING.get() == null
                && givesBack(asked)) {
            RETRYING.set(true);
            try {
                return allocation.getAsInt();
            } finally {
                RETRYING.remove();
            }
        }
        DriverErrors.noteRequest(status, bytes);
        return status;
    }

    private static boolean givesBack(Tenant asked) {
        long context = Contexts.currentValue();
        boolean freed = asked.giveBack(context);
        // A virtual thread may have woken on another carrier.
        return (Contexts.currentValue() == context || DriverNative.cuCtxSetCurrent(context) == 0) && freed;
    }

    /** Runs a call that may destroy the context, during which {@link #unlessEnding} leaves the context alone. */
    public static int whileEnding(long context, IntSupplier call) {
        locked(() -> ENDING.add(context));
        try {
            return call.getAsInt();
        } finally {
            locked(() -> ENDING.remove(context));
        }
    }

    /**
     * For a brief use of the context from a thread of Ferrule's. Returns the work's result, or true if it is put off.
     */
    public static boolean unlessEnding(long context, BooleanSupplier work) {
        return locked(() -> ENDING.contains(context) || work.getAsBoolean());
    }

    private static boolean locked(BooleanSupplier step) {
        LOCK.lock();
        try {
            return step.getAsBoolean();
        } finally {
            LOCK.unlock();
        }
    }
}
