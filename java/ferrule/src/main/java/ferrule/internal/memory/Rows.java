package ferrule.internal.memory;

import ferrule.internal.core.Check;

/** The bytes of host memory that a pitched copy touches. Its arithmetic cannot overflow; see {@link Check#times}. */
public final class Rows {
    /** Copies one run of bytes, given by its distance from the pointer. */
    interface Run {
        void copy(long start, long bytes);
    }

    private final long start;
    private final long width;
    private final long height;
    private final long depth;
    private final long pitch;
    private final long slicePitch;

    /** {@code start} is the offset of the first byte; the pitches are in bytes. */
    public Rows(long start, long width, long height, long depth, long pitch, long slicePitch) {
        this.start = start;
        this.width = width;
        this.height = height;
        this.depth = depth;
        this.pitch = pitch;
        this.slicePitch = slicePitch;
    }

    static Rows linear(long bytes) {
        return new Rows(0, bytes, 1, 1, 0, 0);
    }

    public long start() {
        return isEmpty() ? 0 : start;
    }

    /** The offset past the last byte; negative if any size is. */
    public long end() {
        if ((width | height | depth) < 0) {
            return Math.min(width, Math.min(height, depth));
        }
        if (isEmpty()) {
            return 0;
        }
        long lastRow = Check.plus(span(depth, slicePitch), span(height, pitch));
        return Check.plus(Check.plus(start, lastRow), width);
    }

    public long width() {
        return width;
    }

    /** The bytes in the rows, without the gaps. */
    public long bytes() {
        return Check.times(width, Check.times(height, depth));
    }

    /** The distance from each row to the next, or -1 if rows overlap or a slice does not go on from the one before. */
    public long evenPitch() {
        return pitch >= width && (depth == 1 || slicePitch == Check.times(pitch, height)) ? pitch : -1;
    }

    private static long span(long count, long step) {
        return count == 1 ? 0 : Check.times(count - 1, step);
    }

    private boolean isEmpty() {
        return width == 0 || height == 0 || depth == 0;
    }

    /** Visits the rows and never the gaps, which another thread may be writing. */
    void forEach(Run run) {
        // Rows or slices that touch or overlap are one run, which also bounds the work by the size of the memory.
        boolean solidSlices = height == 1 || pitch <= width;
        long sliceBytes = span(height, pitch) + width;
        if (isEmpty() || (solidSlices || slicePitch < sliceBytes)
                && (depth == 1 ? solidSlices : slicePitch <= sliceBytes)) {
            run.copy(start(), end() - start());
            return;
        }
        for (long z = 0; z < depth; z++) {
            for (long y = 0; y < (solidSlices ? 1 : height); y++) {
                run.copy(start + z * slicePitch + y * pitch, solidSlices ? sliceBytes : width);
            }
        }
    }
}
