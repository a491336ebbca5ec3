package ferrule;

/**
 * The 32 threads of a block that run together, for a {@link Body.OfGrid}. All lanes that have not returned must make
 * the same call. Outside a kernel, every method throws {@link UnsupportedOperationException}.
 */
public final class Warp {
    /** The number of lanes. */
    public static final int SIZE = 32;

    private Warp() {
    }

    /** Returns the thread's place in the warp, from 0 to 31. */
    public static int lane() {
        throw Block.outsideKernel();
    }

    /** Waits until all lanes are here, and shows each what the others have written. */
    public static void barrier() {
        throw Block.outsideKernel();
    }

    /** Returns a bit for each lane whose condition holds. */
    public static int ballot(boolean condition) {
        throw Block.outsideKernel();
    }

    /** Returns whether the condition holds in any lane. */
    public static boolean any(boolean condition) {
        throw Block.outsideKernel();
    }

    /** Returns whether the condition holds in all lanes. */
    public static boolean all(boolean condition) {
        throw Block.outsideKernel();
    }

    /** Returns the value of that lane. */
    public static int shuffle(int value, int lane) {
        throw Block.outsideKernel();
    }

    /** Returns the value of that lane. */
    public static long shuffle(long value, int lane) {
        throw Block.outsideKernel();
    }

    /** Returns the value of that lane. */
    public static float shuffle(float value, int lane) {
        throw Block.outsideKernel();
    }

    /** Returns the value of that lane. */
    public static double shuffle(double value, int lane) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} below, or this lane's if there is none. */
    public static int shuffleUp(int value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} below, or this lane's if there is none. */
    public static long shuffleUp(long value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} below, or this lane's if there is none. */
    public static float shuffleUp(float value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} below, or this lane's if there is none. */
    public static double shuffleUp(double value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} above, or this lane's if there is none. */
    public static int shuffleDown(int value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} above, or this lane's if there is none. */
    public static long shuffleDown(long value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} above, or this lane's if there is none. */
    public static float shuffleDown(float value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of the lane {@code delta} above, or this lane's if there is none. */
    public static double shuffleDown(double value, int delta) {
        throw Block.outsideKernel();
    }

    /** Returns the value of lane {@code lane() ^ mask}. */
    public static int shuffleXor(int value, int mask) {
        throw Block.outsideKernel();
    }

    /** Returns the value of lane {@code lane() ^ mask}. */
    public static long shuffleXor(long value, int mask) {
        throw Block.outsideKernel();
    }

    /** Returns the value of lane {@code lane() ^ mask}. */
    public static float shuffleXor(float value, int mask) {
        throw Block.outsideKernel();
    }

    /** Returns the value of lane {@code lane() ^ mask}. */
    public static double shuffleXor(double value, int mask) {
        throw Block.outsideKernel();
    }
}
