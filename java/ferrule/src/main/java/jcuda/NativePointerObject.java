package jcuda;

import ferrule.internal.lifetime.Lifetime;

/** A CUDA handle or address. A function that yields one writes it into the object passed in. */
public abstract class NativePointerObject {
    /** Clients read this field by reflection and from JNI: its name, type and meaning are fixed. */
    private long nativePointer;
    /** Shared by every handle to the same object; null if Ferrule did not see the object made. */
    private Lifetime lifetime;

    /** Creates the null handle. */
    protected NativePointerObject() {
    }

    /** Wraps a value that came from elsewhere. */
    protected NativePointerObject(long nativePointer) {
        this.nativePointer = nativePointer;
    }

    /** Refers to the same object as {@code other}. */
    protected NativePointerObject(NativePointerObject other) {
        this.nativePointer = other.nativePointer;
        this.lifetime = other.lifetime;
    }

    /** Returns the handle's value or the address, without any offset. */
    protected long getNativePointer() {
        return nativePointer;
    }

    // Clients put classes of their own in this package, so these names are ones that no subclass would choose.

    final long ferruleValue() {
        return nativePointer;
    }

    final Lifetime ferruleLifetime() {
        return lifetime;
    }

    final void ferruleAssign(long value, Lifetime newLifetime) {
        nativePointer = value;
        lifetime = newLifetime;
    }

    @Override
    public String toString() {
        return "NativePointerObject[nativePointer=0x" + Long.toHexString(nativePointer) + "]";
    }

    @Override
    public int hashCode() {
        return 31 + Long.hashCode(nativePointer);
    }

    /** Two handles are equal if they have the same class and value; a pointer's offset does not count. */
    @Override
    public boolean equals(Object obj) {
        return obj != null && getClass() == obj.getClass()
                && nativePointer == ((NativePointerObject) obj).nativePointer;
    }
}
