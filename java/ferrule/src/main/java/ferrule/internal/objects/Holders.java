package ferrule.internal.objects;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** Says who holds a context's memory, for when it has run out. */
final class Holders {
    private static final int LISTED = 8;

    private final boolean pinned;
    /** Bytes and arrays, by what holds them. */
    private final Map<String, long[]> totals = new HashMap<>();

    private Holders(boolean pinned) {
        this.pinned = pinned;
    }

    static String describe(Collection<Resource> devices, boolean pinned) {
        Holders holders = new Holders(pinned);
        devices.forEach(device -> holders.add(device, "the device, outside any scope"));
        StringBuilder text = new StringBuilder(holders.totals.isEmpty() ? "." : ":");
        holders.totals.entrySet().stream().sorted(Comparator.comparingLong(entry -> -entry.getValue()[0])).limit(LISTED)
                .forEach(entry -> text.append("\n  ").append(entry.getValue()[0]).append(" bytes in ")
                        .append(entry.getValue()[1]).append(entry.getValue()[1] == 1 ? " array of " : " arrays of ")
                        .append(entry.getKey()));
        int rest = holders.totals.size() - LISTED;
        return rest > 0 ? text + "\n  and less in each of " + rest + " other scopes" : text.toString();
    }

    private void add(Resource holder, String name) {
        for (Resource part : holder.parts()) {
            if (part.bytes > 0 && part.pinned == pinned) {
                long[] total = totals.computeIfAbsent(part.isClosed() ? "graphs" : name, key -> new long[2]);
                total[0] += part.bytes;
                total[1]++;
            }
            add(part, part.what.equals(Scopes.UNNAMED) ? "scopes without a name" : part.what);
        }
    }
}
