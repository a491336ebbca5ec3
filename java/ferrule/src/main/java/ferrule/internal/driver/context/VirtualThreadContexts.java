package ferrule.internal.driver.context;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.Deque;
import jcuda.driver.CUcontext;

/**
 * The contexts that each virtual thread has made current. The driver keeps its stack with the carrier thread, which a
 * virtual thread shares and leaves; the runtime API puts the top of this stack on the carrier before each call.
 */
public final class VirtualThreadContexts {
    private static final MethodHandle IS_VIRTUAL = findIsVirtual();
    private static final ThreadLocal<Deque<CUcontext>> STACK = ThreadLocal.withInitial(() -> new ArrayDeque<>(2));

    private VirtualThreadContexts() {
    }

    private static MethodHandle findIsVirtual() {
        try {
            return MethodHandles.lookup().findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException beforeJava21) {
            return null;
        }
    }

    /** Whether the calling thread is virtual. */
    public static boolean apply() {
        try {
            return IS_VIRTUAL != null && (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** The calling virtual thread's context, or null. */
    public static CUcontext top() {
        return STACK.get().peek();
    }

    public static void pushed(CUcontext context) {
        if (apply()) {
            STACK.get().push(Handles.copy(context, new CUcontext()));
        }
    }

    static void popped() {
        if (apply()) {
            STACK.get().poll();
        }
    }

    static void replaced(CUcontext context) {
        popped();
        if (Handles.value(context) != 0) {
            pushed(context);
        }
    }

    static void destroyed(long context) {
        if (apply() && Handles.value(top()) == context) {
            popped();
        }
    }

    /** Runs an action of the calling virtual thread on top of its own stack of contexts. */
    public static void with(CUcontext context, Runnable action) {
        Following.needed = true;
        pushed(context);
        try {
            bindOwn();
            action.run();
        } finally {
            popped();
            bindOwn();
        }
    }

    static void bindOwn() {
        CUcontext own = top();
        Lifetime lifetime = Handles.known(own);
        long wanted = lifetime != null && lifetime.hasEnded() ? 0 : Handles.value(own);
        // Setting no context only pops one, and other virtual threads may have left several.
        for (int status = 0; status == 0 && Contexts.currentValue() != wanted;) {
            status = DriverNative.cuCtxSetCurrent(wanted);
        }
    }
}
