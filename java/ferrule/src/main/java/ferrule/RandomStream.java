package ferrule;

/**
 * Random numbers for one thread of a kernel. Each pair of a seed and an index has a stream of its own, which costs
 * nothing to start, so results do not depend on the grid or the device.
 *
 * <pre>{@code
 * scope.forEach(n, i -> noise.set(i, new RandomStream(seed, i).nextFloat()));
 * }</pre>
 *
 * <p>Make it inside the kernel. It is plain Java, and gives the same bits on the CPU, except in the last digits of
 * normal numbers. The generator is Philox4x32-10, which is not fit for secrets. An instance is not thread-safe.
 */
public final class RandomStream {
    private static final int ROUNDS = 10;
    private static final long LOW_WORD = 0xFFFFFFFFL;

    private final long seed;
    private final long index;
    private long blocks;
    /** The words of the last block that are not used yet, and their number. */
    private int first;
    private int second;
    private int third;
    private int fourth;
    private int left;
    /** Normal numbers come in pairs. */
    private boolean hasSpareDouble;
    private double spareDouble;
    private boolean hasSpareFloat;
    private float spareFloat;

    /** Starts the stream with this index among those of a seed. */
    public RandomStream(long seed, long index) {
        this.seed = seed;
        this.index = index;
    }

    /** Returns any {@code int}, each as likely as the others. */
    public int nextInt() {
        if (left == 0) {
            nextBlock();
        }
        int word = first;
        first = second;
        second = third;
        third = fourth;
        left--;
        return word;
    }

    /** Returns a number from 0 up to but not including a positive bound, each as likely as the others. */
    public int nextInt(int bound) {
        if (bound <= 0) {
            throw new IllegalArgumentException("The bound must be positive, but is " + bound);
        }
        while (true) {
            long scaled = (nextInt() & LOW_WORD) * bound;
            long fraction = scaled & LOW_WORD;
            // Dropping 2^32 mod bound of the words leaves equally many for each result. The division is rarely needed.
            if (fraction >= bound || fraction >= (LOW_WORD + 1) % bound) {
                return (int) (scaled >>> 32);
            }
        }
    }

    /** Returns any {@code long}, each as likely as the others. */
    public long nextLong() {
        if (left < 2) {
            nextBlock();
        }
        long words = first & LOW_WORD | (long) second << 32;
        first = third;
        second = fourth;
        left -= 2;
        return words;
    }

    /** Returns a uniform number from 0 up to but not including 1, which is a multiple of 2<sup>-24</sup>. */
    public float nextFloat() {
        return (nextInt() >>> 8) * 0x1p-24f;
    }

    /** Returns a uniform number from 0 up to but not including 1, which is a multiple of 2<sup>-53</sup>. */
    public double nextDouble() {
        return (nextLong() >>> 11) * 0x1p-53;
    }

    /** Returns a normal number with mean 0 and standard deviation 1. */
    public double nextGaussian() {
        hasSpareDouble = !hasSpareDouble;
        if (!hasSpareDouble) {
            return spareDouble;
        }
        double radius = Math.sqrt(-2 * Math.log(1 - nextDouble()));
        double angle = (nextLong() >> 11) * (Math.PI * 0x1p-52);
        spareDouble = radius * Math.sin(angle);
        return radius * Math.cos(angle);
    }

    /** As {@link #nextGaussian}, with a GPU's quick single-precision instructions. It stays within 6.7 of 0. */
    public float nextFloatGaussian() {
        hasSpareFloat = !hasSpareFloat;
        if (!hasSpareFloat) {
            return spareFloat;
        }
        long words = nextLong();
        float uniform = ((int) words >>> 1) * 0x1p-31f + 0x1p-32f;
        float gap = 1 - uniform;
        // Near 1 the quick logarithm has an error as large as its value, so its series stands in.
        float square = gap < 0x1p-5f ? gap * (2 + gap * (1 + gap * (2f / 3 + gap * 0.5f))) : -2 * FastMath.log(uniform);
        float radius = FastMath.sqrt(square);
        float angle = (int) (words >>> 32) * ((float) Math.PI * 0x1p-31f);
        spareFloat = radius * FastMath.sin(angle);
        return radius * FastMath.cos(angle);
    }

    /** The seed is the key. The counter has the block's number in its lower half, and the index in its upper. */
    private void nextBlock() {
        int a = (int) blocks;
        int b = (int) (blocks >>> 32);
        int c = (int) index;
        int d = (int) (index >>> 32);
        int lowKey = (int) seed;
        int highKey = (int) (seed >>> 32);
        for (int round = 0; round < ROUNDS; round++) {
            long ofA = (a & LOW_WORD) * 0xD2511F53L;
            long ofC = (c & LOW_WORD) * 0xCD9E8D57L;
            a = (int) (ofC >>> 32) ^ b ^ lowKey;
            b = (int) ofC;
            c = (int) (ofA >>> 32) ^ d ^ highKey;
            d = (int) ofA;
            lowKey += 0x9E3779B9;
            highKey += 0xBB67AE85;
        }
        first = a;
        second = b;
        third = c;
        fourth = d;
        left = 4;
        blocks++;
    }
}
