package ferrule.internal.cublas;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.math.Extents;
import ferrule.internal.math.MemoryPlace;
import java.lang.reflect.Array;
import java.util.Arrays;
import jcuda.Pointer;

/** The groups of a grouped GEMM. Their sizes are in an {@code int[]} or a {@code long[]}, which has been checked. */
final class Groups {
    private final Frame frame;
    private final long count;
    private final Object sizes;
    private final Object m;
    private final Object n;
    private final Object k;

    Groups(Frame frame, long count, Object sizes, Object m, Object n, Object k) {
        this.frame = frame;
        this.count = count;
        this.sizes = sizes;
        this.m = m;
        this.n = n;
        this.k = k;
    }

    /** How many matrices there are in all, which is the length of the arrays of pointers. */
    static long total(String function, int[] sizes, long count) {
        return total(function, sizes == null ? null : Arrays.stream(sizes).asLongStream().toArray(), count);
    }

    static long total(String function, long[] sizes, long count) {
        Check.length(Check.required(sizes, function, "group_size").length, count, function, "group_size");
        return Arrays.stream(sizes).limit(count).reduce(0, Check::plus);
    }

    Groups checkA(Pointer array, int[] operations, Object leading, long elementBytes, long alphasAt, long alphaBytes) {
        return check(array, "Aarray", operations, m, k, leading, elementBytes, alphasAt, alphaBytes);
    }

    Groups checkB(Pointer array, int[] operations, Object leading, long elementBytes, long alphasAt, long alphaBytes) {
        return check(array, "Barray", operations, k, n, leading, elementBytes, alphasAt, alphaBytes);
    }

    void checkC(Pointer array, Object leading, long elementBytes) {
        check(array, "Carray", null, m, n, leading, elementBytes, 0, 0);
    }

    private Groups check(Pointer array, String name, int[] operations, Object rows, Object columns, Object leading,
            long elementBytes, long alphasAt, long alphaBytes) {
        long first = 0;
        for (int group = 0; group < count && DeviceExtents.isList(array); group++) {
            long size = Array.getLong(sizes, group);
            boolean isUnread = Array.getLong(m, group) <= 0 || Array.getLong(n, group) <= 0
                    || alphasAt != 0 && MemoryPlace.isZero(frame, alphasAt + group * alphaBytes, alphaBytes);
            long elements = isUnread ? 0 : Extents.operand(operations == null ? 0 : operations[group],
                    Array.getLong(rows, group), Array.getLong(columns, group), Array.getLong(leading, group));
            DeviceExtents.checkMembers(array, first, size, Check.times(elements, elementBytes), frame.function(), name);
            first += size;
        }
        return this;
    }
}
