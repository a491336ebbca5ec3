package ferrule.internal.memory;

import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import jcuda.Pointer;

/** What a {@link Pointer} points to. Only this class works that out from its fields, which are JCuda's. */
public enum MemoryKind {
    ARRAY("a Java array"),
    BUFFER("a direct buffer"),
    LIST("a list of pointers"),
    /** Known to be memory that the CPU cannot read. */
    DEVICE("device memory"),
    /** Any other address: null, pinned, managed, of a pool, or from elsewhere. */
    ADDRESS("an address");

    private final String description;

    MemoryKind(String description) {
        this.description = description;
    }

    public static MemoryKind of(Pointer pointer) {
        Lifetime memory = Internals.OF.lifetime(pointer);
        if (memory != null && memory.heap != null && memory.heap != Lifetime.Heap.POOL) {
            return DEVICE;
        }
        if (isNative(pointer)) {
            return ADDRESS;
        }
        return Internals.OF.list(pointer) != null ? LIST : Internals.OF.buffer(pointer).isDirect() ? BUFFER : ARRAY;
    }

    /** Whether it is {@link #DEVICE} or {@link #ADDRESS}, and so refers to no Java object. */
    public static boolean isNative(Pointer pointer) {
        return Internals.OF.value(pointer) != 0
                || Internals.OF.buffer(pointer) == null && Internals.OF.list(pointer) == null;
    }

    /** False for null. */
    public boolean is(Pointer pointer) {
        return pointer != null && of(pointer) == this;
    }

    /** Completes "... is". */
    @Override
    public String toString() {
        return description;
    }
}
