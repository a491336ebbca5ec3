package ferrule.internal.sorting;

import ferrule.internal.templates.Instance;
import ferrule.internal.templates.NumberType;
import ferrule.internal.templates.Template;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One program for each type of key and size of value, with the kernels for every length and every k. */
public final class SortPrograms {
    private static final String HERE = "/ferrule/internal/sorting/";
    private static final Template SORTING = new Template("numbers.cuh", "warps.cuh", HERE + "keys.cuh",
            HERE + "merge_sort.cuh", HERE + "radix_sort.cuh");
    private static final Template SELECTING = SORTING.and(HERE + "threshold.cuh", HERE + "tournament.cuh",
            HERE + "radix_select.cuh");
    private static final Map<Integer, Instance> SORTS = new ConcurrentHashMap<>();
    private static final Map<NumberType, Instance> SELECTIONS = new ConcurrentHashMap<>();

    private SortPrograms() {
    }

    /** {@code valueBytes} is 0 without values. */
    public static Instance sorting(NumberType key, int valueBytes) {
        return SORTS.computeIfAbsent(key.ordinal() << 8 | valueBytes,
                both -> SORTING.with(definitions(key, valueBytes)));
    }

    /** It can also sort keys with their indexes. */
    public static Instance selecting(NumberType key) {
        return SELECTIONS.computeIfAbsent(key, type -> SELECTING.with(definitions(type, Long.BYTES)));
    }

    private static String definitions(NumberType key, int valueBytes) {
        return "typedef " + unsigned(key.bytes) + " Key;\n"
                + "typedef " + unsigned(Math.max(key.bytes, Integer.BYTES)) + " Order;\n"
                + "typedef " + unsigned(Math.max(valueBytes, 1)) + " Value;\n"
                + "constexpr bool HAS_VALUES = " + (valueBytes != 0) + ";\n"
                + "constexpr Order INFINITY_BITS = 0x" + Long.toHexString(infinityBits(key)) + ";\n"
                + Tuning.definitions(key.bytes, valueBytes);
    }

    private static String unsigned(int bytes) {
        return "unsigned " + (bytes == 1 ? "char" : bytes == 2 ? "short" : bytes == 4 ? "int" : "long long");
    }

    private static long infinityBits(NumberType key) {
        switch (key) {
            case FLOAT:
                return Float.floatToRawIntBits(Float.POSITIVE_INFINITY);
            case DOUBLE:
                return Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
            case FLOAT16:
                return 0x7c00;
            case BFLOAT16:
                return 0x7f80;
            default:
                return 0;
        }
    }
}
