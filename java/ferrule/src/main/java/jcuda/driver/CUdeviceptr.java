package jcuda.driver;

import jcuda.Pointer;

/** An address in device memory. */
public class CUdeviceptr extends Pointer {
    /** Creates the null pointer. */
    public CUdeviceptr() {
    }

    /** Points where {@code other} points. */
    protected CUdeviceptr(CUdeviceptr other) {
        super(other);
    }

    /** Points {@code byteOffset} bytes past where {@code other} points. */
    protected CUdeviceptr(CUdeviceptr other, long byteOffset) {
        super(other, byteOffset);
    }

    @Override
    public CUdeviceptr withByteOffset(long byteOffset) {
        return new CUdeviceptr(this, byteOffset);
    }

    @Override
    public String toString() {
        return "CUdeviceptr[nativePointer=0x" + Long.toHexString(getNativePointer()) + ",byteOffset=" + getByteOffset()
                + "]";
    }
}
