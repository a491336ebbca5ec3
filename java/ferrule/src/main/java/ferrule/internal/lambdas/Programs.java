package ferrule.internal.lambdas;

import ferrule.internal.compile.SelfContained;
import ferrule.internal.compile.Unit;
import ferrule.internal.objects.Code;
import ferrule.internal.objects.Resource;
import ferrule.internal.translate.Translation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import jcuda.CudaException;

/** The translations that one device has loaded. They close with it, and those with the same source are one program. */
final class Programs {
    final Resource device;

    private final int capability;
    private final BiFunction<Integer, String, CudaException> rejected;
    private final Map<String, Slot> bySource = new ConcurrentHashMap<>();

    /** Threads that need the same program wait for one compilation. */
    private static final class Slot {
        final ReentrantLock lock = new ReentrantLock();
        Code code;
    }

    Programs(Resource device, int capability, BiFunction<Integer, String, CudaException> rejected) {
        this.device = device;
        this.capability = capability;
        this.rejected = rejected;
    }

    Entries entries(Translation translation) {
        for (Object entries : translation.loaded) {
            if (((Entries) entries).owner == this) {
                return (Entries) entries;
            }
        }
        Entries entries = new Entries(this, load(translation.unit), translation);
        // What a race loses here is looked up again.
        List<Object> all = new ArrayList<>();
        all.add(entries);
        for (Object other : translation.loaded) {
            if (((Entries) other).owner != this && !((Entries) other).owner.device.isClosed()) {
                all.add(other);
            }
        }
        translation.loaded = all.toArray();
        return entries;
    }

    Code load(Unit unit) {
        bySource.putIfAbsent(unit.text, new Slot());
        Slot slot = bySource.get(unit.text);
        slot.lock.lock();
        try {
            slot.code = slot.code != null ? slot.code : Code.loadTranslated(device,
                    SelfContained.compile(unit, capability, rejected));
            return slot.code;
        } finally {
            slot.lock.unlock();
        }
    }
}
