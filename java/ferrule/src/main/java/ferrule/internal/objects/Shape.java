package ferrule.internal.objects;

/** The size of a launch as it was asked for. What is left open is settled for each kernel. */
public final class Shape {
    /** What {@link #x}, {@link #y} and {@link #z} count. */
    public enum Unit { BLOCKS, THREADS, RESIDENT }

    final Unit unit;
    final long x;
    final long y;
    final long z;
    /** 0 until given. */
    final int threadsX;
    final int threadsY;
    final int threadsZ;
    final int sharedBytes;
    final boolean cooperative;

    public Shape(Unit unit, long x, long y, long z) {
        this(unit, x, y, z, 0, 0, 0, 0, false);
        if ((x | y | z) < 0) {
            throw new IllegalArgumentException("A grid cannot have the negative size " + text(x, y, z));
        }
    }

    private Shape(Unit unit, long x, long y, long z, int threadsX, int threadsY, int threadsZ, int sharedBytes,
            boolean cooperative) {
        this.unit = unit;
        this.x = x;
        this.y = y;
        this.z = z;
        this.threadsX = threadsX;
        this.threadsY = threadsY;
        this.threadsZ = threadsZ;
        this.sharedBytes = sharedBytes;
        this.cooperative = cooperative;
    }

    public Shape withThreads(int inX, int inY, int inZ) {
        if (inX < 1 || inY < 1 || inZ < 1) {
            throw new IllegalArgumentException("A block cannot have " + text(inX, inY, inZ) + " threads");
        }
        return new Shape(unit, x, y, z, inX, inY, inZ, sharedBytes, cooperative);
    }

    public Shape withSharedBytes(int bytes) {
        return new Shape(unit, x, y, z, threadsX, threadsY, threadsZ, checkSharedBytes(bytes), cooperative);
    }

    public Shape asCooperative() {
        return new Shape(unit, x, y, z, threadsX, threadsY, threadsZ, sharedBytes, true);
    }

    static int checkSharedBytes(int bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A block cannot have " + bytes + " bytes of shared memory");
        }
        return bytes;
    }

    static String text(long inX, long inY, long inZ) {
        return inX + (inY == 1 && inZ == 1 ? "" : " x " + inY) + (inZ == 1 ? "" : " x " + inZ);
    }

    @Override
    public String toString() {
        return (unit == Unit.RESIDENT ? "resident blocks"
                : unit == Unit.BLOCKS ? text(x, y, z) + " blocks" : "covering " + text(x, y, z))
                + (threadsX == 0 ? "" : ", " + text(threadsX, threadsY, threadsZ) + " threads a block")
                + (sharedBytes == 0 ? "" : ", " + sharedBytes + " shared bytes") + (cooperative ? ", cooperative" : "");
    }
}
