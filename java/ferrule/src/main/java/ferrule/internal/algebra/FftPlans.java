package ferrule.internal.algebra;

import ferrule.internal.core.BriefLock;
import ferrule.internal.objects.Context;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** One context's cuFFT plans, for the transforms that were used last. */
final class FftPlans implements Context.Attachment {
    private static final int MOST_TRANSFORMS = 32;
    /** A thread has a plan only while it adds its work. */
    private static final int MOST_COPIES = 4;

    private final Context context;
    private final BriefLock lock = new BriefLock();
    private final Map<Transform, Entry> recent = new LinkedHashMap<>(2 * MOST_TRANSFORMS, 0.75f, true);
    /** Also those that have left the cache. */
    private final Set<Entry> living = ConcurrentHashMap.newKeySet();

    /** The plans of one transform. */
    final class Entry {
        final Lender<FftPlan> plans = new Lender<>(MOST_COPIES);

        /** One for the cache, and one for each piece of work or graph that may still read a plan's tables. */
        private final AtomicInteger holds = new AtomicInteger(1);

        /** This never blocks, though destroying a plan may wait for the whole GPU. */
        void letGo() {
            if (holds.decrementAndGet() == 0) {
                context.inBackground(() -> context.binding.call(() -> {
                    destroy();
                    return 0;
                }));
            }
        }

        private void destroy() {
            living.remove(this);
            plans.all().forEach(FftPlan::destroy);
        }
    }

    FftPlans(Context context) {
        this.context = context;
    }

    /** The caller lets go of the result. */
    Entry hold(Transform transform) {
        Entry entry;
        Entry evicted = null;
        lock.lock();
        try {
            entry = recent.computeIfAbsent(transform, absent -> new Entry());
            entry.holds.incrementAndGet();
            if (recent.size() > MOST_TRANSFORMS) {
                Iterator<Entry> oldestFirst = recent.values().iterator();
                evicted = oldestFirst.next();
                oldestFirst.remove();
            }
        } finally {
            lock.unlock();
        }
        living.add(entry);
        if (evicted != null) {
            evicted.letGo();
        }
        return entry;
    }

    @Override
    public void destroy() {
        living.forEach(Entry::destroy);
    }
}
