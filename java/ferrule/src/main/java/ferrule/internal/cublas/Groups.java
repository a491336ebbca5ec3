package ferrule.internal.cublas;

import ferrule.internal.core.Check;
import java.util.Arrays;

/** How many matrices a grouped call has in all, which is the length of its arrays of pointers. */
final class Groups {
    private Groups() {
    }

    static long total(String function, int[] sizes, long count) {
        return total(function, sizes == null ? null : Arrays.stream(sizes).asLongStream().toArray(), count);
    }

    static long total(String function, long[] sizes, long count) {
        Check.length(Check.required(sizes, function, "group_size").length, count, function, "group_size");
        return Arrays.stream(sizes).limit(count).reduce(0, Check::plus);
    }
}
