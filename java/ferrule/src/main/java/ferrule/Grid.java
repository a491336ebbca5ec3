package ferrule;

import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Queue;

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
 * one row, and otherwise in one row. If that takes more blocks than CUDA allows, it gets a shape that fits. A launch
 * with an empty grid does nothing.
 */
public final class Grid {
    private static final int WARP = 32;
    private static final int MOST_BLOCKS_IN_Y_OR_Z = 65535;
    private static final int MOST_THREADS_IN_Z = 64;

    /** What the size counts. */
    private enum Unit { BLOCKS, THREADS, RESIDENT }

    // Plain fields and no inner object, so that the JIT need not allocate a grid that is built for one launch.
    private final Unit unit;
    private final long sizeX;
    private final long sizeY;
    private final long sizeZ;
    /** 0 until given. */
    private final int threadsX;
    private final int threadsY;
    private final int threadsZ;
    private final int sharedBytes;
    private final boolean cooperative;

    private Grid(Unit unit, long sizeX, long sizeY, long sizeZ, int threadsX, int threadsY, int threadsZ,
            int sharedBytes, boolean cooperative) {
        this.unit = unit;
        this.sizeX = sizeX;
        this.sizeY = sizeY;
        this.sizeZ = sizeZ;
        this.threadsX = threadsX;
        this.threadsY = threadsY;
        this.threadsZ = threadsZ;
        this.sharedBytes = sharedBytes;
        this.cooperative = cooperative;
    }

    private static Grid of(Unit unit, long x, long y, long z) {
        if ((x | y | z) < 0) {
            throw new IllegalArgumentException("A grid cannot have the negative size " + text(x, y, z));
        }
        return new Grid(unit, x, y, z, 0, 0, 0, 0, false);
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
        return of(Unit.THREADS, x, y, z);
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
        return of(Unit.BLOCKS, x, y, z);
    }

    /** Returns a row of as many blocks as the GPU runs at once, for grid-stride loops and cooperative launches. */
    public static Grid resident() {
        return of(Unit.RESIDENT, 1, 1, 1);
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
        if (x < 1 || y < 1 || z < 1) {
            throw new IllegalArgumentException("A block cannot have " + text(x, y, z) + " threads");
        }
        return new Grid(unit, sizeX, sizeY, sizeZ, x, y, z, sharedBytes, cooperative);
    }

    /** Gives each block dynamic shared memory, up to all that the GPU has for one: more than 48 KiB just works. */
    public Grid sharedBytes(int bytes) {
        Launcher.checkSharedBytes(bytes);
        return new Grid(unit, sizeX, sizeY, sizeZ, threadsX, threadsY, threadsZ, bytes, cooperative);
    }

    /** Makes the launch cooperative, so that the kernel can synchronize the whole grid. */
    public Grid cooperative() {
        return new Grid(unit, sizeX, sizeY, sizeZ, threadsX, threadsY, threadsZ, sharedBytes, true);
    }

    /** Settles what was left open for this kernel, and launches it. */
    void launch(Launcher launcher, Queue queue, Object[] arguments) {
        if (threadsX == 0) {
            withBlockFor(launcher).launch(launcher, queue, arguments);
            return;
        }
        long x = blocksInX(launcher);
        long y = blocksOf(sizeY, threadsY);
        long z = blocksOf(sizeZ, threadsZ);
        requireWithinLimits(x, y, z);
        launcher.launch(queue, (int) x, (int) y, (int) z, threadsX, threadsY, threadsZ, sharedBytes, cooperative,
                arguments, CudaArray::memoryOf);
    }

    /** Settles what was left open for this kernel. Returns the blocks in x, y and z, and the threads of a block. */
    int[] shapeFor(Launcher launcher) {
        if (threadsX == 0) {
            return withBlockFor(launcher).shapeFor(launcher);
        }
        long x = blocksInX(launcher);
        long y = blocksOf(sizeY, threadsY);
        long z = blocksOf(sizeZ, threadsZ);
        requireWithinLimits(x, y, z);
        return new int[] {(int) x, (int) y, (int) z, threadsX, threadsY, threadsZ};
    }

    double threadsInBlock() {
        return (double) threadsX * threadsY * threadsZ;
    }

    void requireFitForJava() {
        if (sharedBytes != 0 || cooperative) {
            throw new IllegalArgumentException("A kernel in Java gets its shared memory from Block, and cannot wait for"
                    + " other blocks; leave sharedBytes and cooperative out of " + this);
        }
    }

    private Grid withBlockFor(Launcher launcher) {
        boolean covering = unit == Unit.THREADS;
        int size = launcher.blockSize(sharedBytes);
        int inX = !covering || sizeY == 1 ? size : Math.min(size, WARP);
        int inY = size / inX;
        return covering && (blocksFor(sizeY, inY) > MOST_BLOCKS_IN_Y_OR_Z || sizeZ > MOST_BLOCKS_IN_Y_OR_Z
                || blocksFor(sizeX, inX) > Integer.MAX_VALUE) ? withBlockThatFits(size, launcher.mostThreads)
                : threads(inX, inY);
    }

    private long blocksInX(Launcher launcher) {
        if (threadsInBlock() > launcher.mostThreads) {
            throw tooManyThreads(launcher, threadsX, threadsY, threadsZ);
        }
        return unit == Unit.RESIDENT ? launcher.residentBlocks(threadsX * threadsY * threadsZ, sharedBytes)
                : blocksOf(sizeX, threadsX);
    }

    private long blocksOf(long size, int threads) {
        return unit == Unit.THREADS ? blocksFor(size, threads) : size;
    }

    /** The smallest block with which the grid stays within CUDA's limits, widened to about {@code best} threads. */
    private Grid withBlockThatFits(int best, int most) {
        long x = Math.max(1, blocksFor(sizeX, Integer.MAX_VALUE));
        long y = Math.max(1, blocksFor(sizeY, MOST_BLOCKS_IN_Y_OR_Z));
        long z = Math.max(1, blocksFor(sizeZ, MOST_BLOCKS_IN_Y_OR_Z));
        if (z > MOST_THREADS_IN_Z || (double) x * y * z > most) {
            throw new IllegalArgumentException("No block of up to " + most + " threads can cover "
                    + text(sizeX, sizeY, sizeZ) + ": CUDA's limit is "
                    + text(Integer.MAX_VALUE, MOST_BLOCKS_IN_Y_OR_Z, MOST_BLOCKS_IN_Y_OR_Z) + " blocks");
        }
        x = Math.max(x, Math.min(sizeX, best / (y * z)));
        y = Math.max(y, Math.min(sizeY, best / (x * z)));
        return threads((int) x, (int) y, (int) z);
    }

    private static long blocksFor(long threads, int perBlock) {
        return threads <= 1 ? threads : (threads - 1) / perBlock + 1;
    }

    private static IllegalArgumentException tooManyThreads(Launcher launcher, int x, int y, int z) {
        return new IllegalArgumentException("Kernel " + launcher.name + " can have " + launcher.mostThreads
                + " threads in a block, not " + text(x, y, z));
    }

    private static void requireWithinLimits(long x, long y, long z) {
        if (x > Integer.MAX_VALUE || y > MOST_BLOCKS_IN_Y_OR_Z || z > MOST_BLOCKS_IN_Y_OR_Z) {
            throw new IllegalArgumentException("The grid has " + text(x, y, z) + " blocks; CUDA's limit is "
                    + text(Integer.MAX_VALUE, MOST_BLOCKS_IN_Y_OR_Z, MOST_BLOCKS_IN_Y_OR_Z));
        }
    }

    private static String text(long x, long y, long z) {
        return x + (y == 1 && z == 1 ? "" : " x " + y) + (z == 1 ? "" : " x " + z);
    }

    /** Returns text such as {@code Grid[64 blocks, 256 threads a block]}. */
    @Override
    public String toString() {
        String size = text(sizeX, sizeY, sizeZ);
        return "Grid[" + (unit == Unit.RESIDENT ? "resident blocks" : unit == Unit.BLOCKS ? size + " blocks"
                : "covering " + size)
                + (threadsX == 0 ? "" : ", " + text(threadsX, threadsY, threadsZ) + " threads a block")
                + (sharedBytes == 0 ? "" : ", " + sharedBytes + " shared bytes") + (cooperative ? ", cooperative" : "")
                + "]";
    }
}
