package ferrule.internal.lifetime;

import ferrule.internal.core.Check;
import jcuda.NativePointerObject;

/** Reads handles for a call, refusing those that were destroyed, and writes the ones that a call yields. */
public final class Handles {
    private Handles() {
    }

    /** The value, unchecked; 0 for null. */
    public static long value(NativePointerObject handle) {
        return handle == null ? 0 : Internals.OF.value(handle);
    }

    public static long required(NativePointerObject handle, String function, String name) {
        return optional(Check.required(handle, function, name), function, name);
    }

    public static long optional(NativePointerObject handle, String function, String name) {
        if (handle == null) {
            return 0;
        }
        long value = Internals.OF.value(handle);
        Lifetime lifetime = Internals.OF.lifetime(handle);
        if (Check.ENABLED && lifetime != null && lifetime.ending != null && lifetime.covers(value)) {
            throw new IllegalStateException(function + ": " + name + " was " + lifetime.ending);
        }
        return value;
    }

    /** The lifetime that the handle itself carries, or null. */
    public static Lifetime known(NativePointerObject handle) {
        Lifetime lifetime = handle == null ? null : Internals.OF.lifetime(handle);
        return lifetime != null && lifetime.covers(Internals.OF.value(handle)) ? lifetime : null;
    }

    /** The lifetime of the handle's object, or null if Ferrule does not track it. */
    public static Lifetime known(NativePointerObject handle, Class<?> kind) {
        Lifetime carried = known(handle);
        return carried != null ? carried : Lifetimes.find(kind, value(handle));
    }

    /** The lifetime of an object that a call has just accepted, started now if the object came from elsewhere. */
    public static Lifetime lifetime(NativePointerObject handle, Class<?> kind) {
        Lifetime carried = known(handle);
        return carried != null || value(handle) == 0 ? carried : Lifetimes.findOrStart(kind, value(handle), null);
    }

    public static <T extends NativePointerObject> T assign(T handle, long value, Lifetime lifetime) {
        Internals.OF.assign(handle, value, value == 0 ? null : lifetime, null);
        return handle;
    }

    /** Makes {@code to} refer to the object of {@code from}, as between a driver and a runtime handle. */
    public static <T extends NativePointerObject> T copy(NativePointerObject from, T to) {
        return assign(to, Internals.OF.value(from), Internals.OF.lifetime(from));
    }

    /** Writes the value of an object that existed before the call. */
    public static <T extends NativePointerObject> T found(T handle, Class<?> kind, long value) {
        Lifetime carried = Internals.OF.lifetime(handle);
        if (carried != null && carried.value == value && !carried.hasEnded() && Internals.OF.value(handle) == value) {
            return handle;
        }
        return assign(handle, value, value == 0 ? null : Lifetimes.find(kind, value));
    }

    public static void created(NativePointerObject handle, Class<?> kind, long value, Lifetime owner) {
        assign(handle, value, value == 0 ? null : Lifetimes.start(kind, value, owner));
    }

    public static void createdUnlisted(NativePointerObject handle, long value, Lifetime owner) {
        assign(handle, value, value == 0 ? null : Lifetimes.startUnlisted(value, -1, owner));
    }

    public static void partOf(NativePointerObject handle, Class<?> kind, long value, Lifetime owner) {
        assign(handle, value, value == 0 ? null : Lifetimes.findOrStart(kind, value, owner));
    }

    public static void retained(NativePointerObject handle, Class<?> kind, long value) {
        assign(handle, value, value == 0 ? null : Lifetimes.retain(kind, value));
    }
}
