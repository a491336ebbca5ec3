package ferrule.internal.runtime.copies;

import static jcuda.driver.CUmemorytype.*;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.copies.PitchedCopies;
import ferrule.internal.driver.copies.RowCopies;
import ferrule.internal.driver.copies.StagedBoxes;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.memory.Rows;
import ferrule.internal.runtime.Arguments;
import ferrule.internal.runtime.CurrentDevice;
import ferrule.internal.staging.StagedCopy;
import jcuda.Pointer;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaMemcpyKind;

/** One end of a 2D or 3D copy, in the driver's terms: a CUDA array or pitched memory, and a place in it. */
final class CopyEnd {
    final String name;
    /** Null for pitched memory. */
    final CUarray array;
    private final Pointer pointer;
    final long pitch;
    final long sliceHeight;
    /** In bytes. */
    long x;
    long y;
    long z;
    /** These two are set by {@link #lower}. */
    int memoryType = CU_MEMORYTYPE_ARRAY;
    CUdeviceptr address;

    private CopyEnd(String name, CUarray array, Pointer pointer, long pitch, long sliceHeight) {
        this.name = name;
        this.array = array;
        this.pointer = pointer;
        this.pitch = pitch;
        this.sliceHeight = sliceHeight;
    }

    static CopyEnd of(cudaArray array, String function, String name) {
        return new CopyEnd(name, Arguments.handle(array, new CUarray(), function, name), null, 0, 0);
    }

    static CopyEnd of(Pointer pointer, long pitch, long sliceHeight, String function, String name) {
        return new CopyEnd(name, null, Check.required(pointer, function, name),
                Check.size(pitch, function, "a pitch"), Check.size(sliceHeight, function, "a slice's height"));
    }

    CopyEnd at(long column, long row, long slice, String function) {
        x = Check.size(column, function, "an offset");
        y = Check.size(row, function, "an offset");
        z = Check.size(slice, function, "an offset");
        return this;
    }

    /** Whether the kind allows this end to be what it is. */
    boolean suits(int kind, boolean written) {
        return Kinds.exists(kind)
                && (array == null || kind == cudaMemcpyKind.cudaMemcpyDefault || onDevice(kind, written));
    }

    private static boolean onDevice(int kind, boolean written) {
        return written ? Kinds.writesDevice(kind) : Kinds.readsDevice(kind);
    }

    boolean isNarrowerThan(long width) {
        return array == null && pitch < width;
    }

    int refusePitch(long width) {
        return Arguments.refuse(cudaError.cudaErrorInvalidPitchValue,
                "The pitch of " + name + " is " + pitch + ", but a row has " + width + " bytes.");
    }

    /** The status of the copy if it blocks and {@link RowCopies} takes it; else {@link StagedCopy#NOT_STAGED}. */
    static int staged(Order order, CopyEnd dst, CopyEnd src, int kind, long width, long height, long depth) {
        Pointer to = dst.stageable(kind, true);
        Pointer from = src.stageable(kind, false);
        return !order.blocks || to == null || from == null || CurrentDevice.enter() != 0 ? StagedCopy.NOT_STAGED
                : RowCopies.staged(to, dst.rows(width, height, depth), from, src.rows(width, height, depth));
    }

    /** Null unless it is device memory, or a Java array that the kind takes for host memory. */
    private Pointer stageable(int kind, boolean written) {
        return array == null && (MemoryKind.DEVICE.is(pointer)
                || MemoryKind.ARRAY.is(pointer) && !onDevice(kind, written)) ? pointer : null;
    }

    private Rows rows(long width, long height, long depth) {
        return depth == 1 && z == 0 && sliceHeight == 0 ? RowCopies.rectangle(x, y, pitch, width, height)
                : RowCopies.box(x, y, z, pitch, sliceHeight, width, height, depth);
    }

    /** Checks the extent of host memory, and stages a Java array in the frame. */
    void lower(Frame frame, int kind, boolean written, long width, long height, long depth) {
        if (array != null) {
            return;
        }
        boolean device = onDevice(kind, written) || MemoryKind.DEVICE.is(pointer);
        memoryType = device ? CU_MEMORYTYPE_DEVICE
                : kind == cudaMemcpyKind.cudaMemcpyDefault && MemoryKind.isNative(pointer) ? CU_MEMORYTYPE_UNIFIED
                : CU_MEMORYTYPE_HOST;
        Rows rows = PitchedCopies.rows(x, y, z, pitch, sliceHeight, width, height, depth);
        long value = device && MemoryKind.isNative(pointer) ? Pointers.device(pointer, frame.function(), name)
                : written ? HostPointers.copyDestination(frame, pointer, name, rows)
                : HostPointers.copySource(frame, pointer, name, rows);
        long skipped = StagedBoxes.skipped(pointer, x, y, z, pitch, sliceHeight, width, height);
        if (skipped != 0) {
            at(0, 0, 0, frame.function());
        }
        address = Handles.assign(new CUdeviceptr(), value + skipped, null);
    }
}
