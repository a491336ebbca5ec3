package ferrule;

/**
 * The block of threads that runs a {@link Body.OfGrid}: where a thread is in it, its shared memory and its barrier.
 *
 * <pre>{@code
 * scope.launch(Grid.covering(n).threads(256), () -> {
 *     float[] tile = Block.sharedFloats(256);
 *     int i = Block.indexX() * Block.sizeX() + Block.threadX();
 *     ...
 *     Block.barrier();
 * });
 * }</pre>
 *
 * <p>A shared array has a constant length and starts as zeros. All threads of the block must make the call that creates
 * it, and get the same array. Outside a kernel, every method throws {@link UnsupportedOperationException}.
 */
public final class Block {
    private Block() {
    }

    /** Returns the thread's place in the block, as {@code threadIdx.x}. */
    public static int threadX() {
        throw outsideKernel();
    }

    /** Returns the thread's place in the block, as {@code threadIdx.y}. */
    public static int threadY() {
        throw outsideKernel();
    }

    /** Returns the thread's place in the block, as {@code threadIdx.z}. */
    public static int threadZ() {
        throw outsideKernel();
    }

    /** Returns the block's size in threads, as {@code blockDim.x}. */
    public static int sizeX() {
        throw outsideKernel();
    }

    /** Returns the block's size in threads, as {@code blockDim.y}. */
    public static int sizeY() {
        throw outsideKernel();
    }

    /** Returns the block's size in threads, as {@code blockDim.z}. */
    public static int sizeZ() {
        throw outsideKernel();
    }

    /** Returns the block's place in the grid, as {@code blockIdx.x}. */
    public static int indexX() {
        throw outsideKernel();
    }

    /** Returns the block's place in the grid, as {@code blockIdx.y}. */
    public static int indexY() {
        throw outsideKernel();
    }

    /** Returns the block's place in the grid, as {@code blockIdx.z}. */
    public static int indexZ() {
        throw outsideKernel();
    }

    /** Returns the grid's size in blocks, as {@code gridDim.x}. */
    public static int countX() {
        throw outsideKernel();
    }

    /** Returns the grid's size in blocks, as {@code gridDim.y}. */
    public static int countY() {
        throw outsideKernel();
    }

    /** Returns the grid's size in blocks, as {@code gridDim.z}. */
    public static int countZ() {
        throw outsideKernel();
    }

    /** Waits until all threads of the block are here, and shows each what the others have written. */
    public static void barrier() {
        throw outsideKernel();
    }

    /** Returns an array in the block's shared memory. */
    public static byte[] sharedBytes(int length) {
        throw outsideKernel();
    }

    /** Returns an array in the block's shared memory. */
    public static short[] sharedShorts(int length) {
        throw outsideKernel();
    }

    /** Returns an array in the block's shared memory. */
    public static int[] sharedInts(int length) {
        throw outsideKernel();
    }

    /** Returns an array in the block's shared memory. */
    public static long[] sharedLongs(int length) {
        throw outsideKernel();
    }

    /** Returns an array in the block's shared memory. */
    public static float[] sharedFloats(int length) {
        throw outsideKernel();
    }

    /** Returns an array in the block's shared memory. */
    public static double[] sharedDoubles(int length) {
        throw outsideKernel();
    }

    static UnsupportedOperationException outsideKernel() {
        return new UnsupportedOperationException("Block and Warp work only in a kernel on the GPU; give this code to"
                + " Scope.launch or Device.launch");
    }
}
