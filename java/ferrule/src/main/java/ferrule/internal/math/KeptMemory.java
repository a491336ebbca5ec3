package ferrule.internal.math;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.memory.DeviceMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** Memory whose address a handle keeps. It may be freed first, but then the handle must not be put to work. */
public final class KeptMemory {
    static final KeptMemory[] NOTHING = {};

    /** The parameter that gave it. */
    private final String name;
    private final Lifetime allocation;

    private KeptMemory(String name, Lifetime allocation) {
        this.name = name;
        this.allocation = allocation;
    }

    /** Replaces what the handle kept under that name. A handle that uses no {@code bytes} of it keeps nothing. */
    public static void keep(NativePointerObject handle, String name, Pointer pointer, long bytes) {
        HandleState state = HandleState.ofOrNew(handle);
        List<KeptMemory> kept = new ArrayList<>(Arrays.asList(state.kept));
        kept.removeIf(memory -> memory.name.equals(name));
        Lifetime allocation = pointer == null || bytes <= 0 ? null : DeviceMemory.allocationOf(pointer);
        // One that has ended passed the call's check, so the address now belongs to memory from elsewhere.
        if (allocation != null && !allocation.hasEnded()) {
            kept.add(new KeptMemory(name, allocation));
        }
        state.kept = kept.toArray(NOTHING);
    }

    public static void drop(NativePointerObject handle) {
        HandleState state = HandleState.of(handle);
        if (state != null) {
            state.kept = NOTHING;
        }
    }

    /** Before a call that uses what the handle keeps. */
    public static void check(NativePointerObject handle, String function, String handleName) {
        checkOnly(null, handle, function, handleName);
    }

    /** Before a call that uses what the handle keeps under one name; null stands for all. */
    public static void checkOnly(String name, NativePointerObject handle, String function, String handleName) {
        HandleState state = Check.ENABLED ? HandleState.of(handle) : null;
        for (KeptMemory memory : state == null ? NOTHING : state.kept) {
            Lifetime allocation = memory.allocation;
            if (allocation.hasEnded() && (name == null || name.equals(memory.name))
                    && DeviceExtents.replacementOf(allocation, allocation.value) == null) {
                throw new IllegalStateException(function + ": the " + memory.name + " that " + handleName
                        + " keeps was " + allocation.ending());
            }
        }
    }
}
