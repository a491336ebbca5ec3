package ferrule;

import ferrule.internal.objects.Shape;

/**
 * The size of a launch. It is immutable: each method returns a new grid.
 *
 * <pre>{@code
 * Grid.covering(n)                                 // at least n threads
 * Grid.covering(width, height).threads(16, 16)
 * Grid.blocks(64).threads(256).sharedBytes(1024)   // <<<64, 256, 1024>>>
 * }</pre>
 *
 * <p>Without {@code threads}, a block has {@link Kernel#bestBlockSize} threads: in rows of 32 when covering more than
 * one row, and otherwise in one row. A launch with an empty grid does nothing.
 */
public final class Grid {
    final Shape shape;

    private Grid(Shape shape) {
        this.shape = shape;
    }

    /** Returns a grid of at least {@code count} threads. The kernel must check its index against the count. */
    public static Grid covering(long count) {
        return covering(count, 1, 1);
    }

    /** Returns a grid with a thread for each point of a rectangle, and perhaps some beyond it. */
    public static Grid covering(long x, long y) {
        return covering(x, y, 1);
    }

    /** Returns a grid with a thread for each point of a box, and perhaps some beyond it. */
    public static Grid covering(long x, long y, long z) {
        return new Grid(new Shape(Shape.Unit.THREADS, x, y, z));
    }

    /** Returns a row of blocks. */
    public static Grid blocks(int count) {
        return blocks(count, 1, 1);
    }

    /** Returns a rectangle of blocks. */
    public static Grid blocks(int x, int y) {
        return blocks(x, y, 1);
    }

    /** Returns a box of blocks. */
    public static Grid blocks(int x, int y, int z) {
        return new Grid(new Shape(Shape.Unit.BLOCKS, x, y, z));
    }

    /** Returns a row of as many blocks as the GPU runs at once, for grid-stride loops and cooperative launches. */
    public static Grid resident() {
        return new Grid(new Shape(Shape.Unit.RESIDENT, 1, 1, 1));
    }

    /** Makes each block a row of threads. */
    public Grid threads(int count) {
        return threads(count, 1, 1);
    }

    /** Makes each block a rectangle of threads. */
    public Grid threads(int x, int y) {
        return threads(x, y, 1);
    }

    /** Makes each block a box of threads. */
    public Grid threads(int x, int y, int z) {
        return new Grid(shape.withThreads(x, y, z));
    }

    /** Gives each block dynamic shared memory, up to all that the GPU has for one: more than 48 KiB just works. */
    public Grid sharedBytes(int bytes) {
        return new Grid(shape.withSharedBytes(bytes));
    }

    /** Makes the launch cooperative, so that the kernel can synchronize the whole grid. */
    public Grid cooperative() {
        return new Grid(shape.asCooperative());
    }

    /** Returns text such as {@code Grid[64 blocks, 256 threads a block]}. */
    @Override
    public String toString() {
        return "Grid[" + shape + "]";
    }
}
