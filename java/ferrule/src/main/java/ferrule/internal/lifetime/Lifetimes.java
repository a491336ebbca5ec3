package ferrule.internal.lifetime;

import ferrule.internal.core.BriefLock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The live objects by kind and value, and who owns whom: an object ends with the first of its owners. */
public final class Lifetimes {
    /** Guards every lifetime's links, and whatever their cleanups touch. */
    public static final BriefLock LOCK = new BriefLock();

    private static final Map<Class<?>, Map<Long, Lifetime>> LIVE = new ConcurrentHashMap<>();
    /** Keeps what has no owner and is not listed reachable. */
    private static final Lifetime PROCESS = new Lifetime(null, 0, -1);

    private Lifetimes() {
    }

    public static Lifetime find(Class<?> kind, long value) {
        Map<Long, Lifetime> ofKind = LIVE.get(kind);
        return ofKind == null ? null : ofKind.get(value);
    }

    /** Starts the life of a new object. Whatever had its value before was destroyed by code outside Ferrule. */
    public static Lifetime start(Class<?> kind, long value, Lifetime owner) {
        LOCK.lock();
        try {
            if (!LIVE.containsKey(kind)) {
                LIVE.put(kind, new ConcurrentHashMap<>());
            }
            Lifetime lifetime = adopt(new Lifetime(kind, value, -1), owner);
            LIVE.get(kind).put(value, lifetime);
            return lifetime;
        } finally {
            LOCK.unlock();
        }
    }

    /** For an object that CUDA may hand out many times. A null owner accepts any. */
    public static Lifetime findOrStart(Class<?> kind, long value, Lifetime owner) {
        LOCK.lock();
        try {
            Lifetime known = find(kind, value);
            return known != null && (owner == null || known.owners.contains(owner)) ? known
                    : start(kind, value, owner);
        } finally {
            LOCK.unlock();
        }
    }

    /** For an object that CUDA counts references to. */
    public static Lifetime retain(Class<?> kind, long value) {
        LOCK.lock();
        try {
            Lifetime known = find(kind, value);
            if (known == null) {
                return start(kind, value, null);
            }
            known.references++;
            return known;
        } finally {
            LOCK.unlock();
        }
    }

    /** For what cannot be found by its value: memory, or a handle that is unique only within its context. */
    public static Lifetime startUnlisted(long value, long size, Lifetime owner) {
        return startUnlisted(value, size, owner, null);
    }

    public static Lifetime startUnlisted(long value, long size, Lifetime owner, Lifetime.Heap heap) {
        LOCK.lock();
        try {
            return adopt(new Lifetime(null, value, size, heap), owner == null ? PROCESS : owner);
        } finally {
            LOCK.unlock();
        }
    }

    private static Lifetime adopt(Lifetime part, Lifetime owner) {
        if (owner != null && !owner.hasEnded()) {
            if (owner.parts == null) {
                owner.parts = new HashSet<>();
            }
            if (owner.parts.add(part)) {
                part.owners.add(owner);
            }
        }
        return part;
    }

    /** Makes an object end with one more owner. Either may be null. */
    public static void addOwner(Lifetime part, Lifetime owner) {
        LOCK.lock();
        try {
            if (part != null && !part.hasEnded()) {
                adopt(part, owner);
            }
        } finally {
            LOCK.unlock();
        }
    }

    /** The first owner, or null. */
    public static Lifetime ownerOf(Lifetime lifetime) {
        LOCK.lock();
        try {
            return lifetime == null || lifetime.owners.isEmpty() ? null : lifetime.owners.get(0);
        } finally {
            LOCK.unlock();
        }
    }

    /** The live objects of one kind that belong to an owner. */
    public static List<Lifetime> partsOf(Lifetime owner, Class<?> kind) {
        LOCK.lock();
        try {
            List<Lifetime> parts = new ArrayList<>(LIVE.getOrDefault(kind, Collections.emptyMap()).values());
            parts.removeIf(part -> !part.owners.contains(owner));
            return parts;
        } finally {
            LOCK.unlock();
        }
    }

    /** Adds to what happens at the end. It runs under the lock, so it must be brief and must not call CUDA. */
    public static void onEnd(Lifetime lifetime, Runnable cleanup) {
        LOCK.lock();
        try {
            lifetime.cleanups.add(cleanup);
        } finally {
            LOCK.unlock();
        }
    }

    /** Drops a reference, and ends the object with the last one. */
    public static void release(Lifetime lifetime, String function) {
        if (lifetime == null) {
            return;
        }
        LOCK.lock();
        try {
            if (--lifetime.references == 0) {
                end(lifetime, function);
            }
        } finally {
            LOCK.unlock();
        }
    }

    public static void end(Lifetime lifetime, String function) {
        LOCK.lock();
        try {
            if (lifetime != null) {
                finish(lifetime, function, false);
            }
        } finally {
            LOCK.unlock();
        }
    }

    /** Ends what an object owns but not the object, as when a primary context is reset. */
    public static void endParts(Lifetime owner, String function) {
        LOCK.lock();
        try {
            if (owner != null && owner.parts != null) {
                for (Lifetime part : new ArrayList<>(owner.parts)) {
                    finish(part, function, true);
                }
            }
        } finally {
            LOCK.unlock();
        }
    }

    private static void finish(Lifetime lifetime, String function, boolean withOwner) {
        if (lifetime.hasEnded()) {
            return;
        }
        String how = withOwner ? "destroyed along with its owner by " : lifetime.size < 0 ? "destroyed by "
                : "freed by ";
        lifetime.ending = how.concat(function);
        endParts(lifetime, function);
        if (lifetime.kind != null) {
            LIVE.get(lifetime.kind).remove(lifetime.value, lifetime);
        }
        for (Lifetime owner : lifetime.owners) {
            owner.parts.remove(lifetime);
        }
        lifetime.owners.clear();
        for (Runnable cleanup : lifetime.cleanups) {
            cleanup.run();
        }
        lifetime.cleanups.clear();
        lifetime.detachAll();
    }

    /** How many objects are tracked, for tests of leaks. */
    public static int count() {
        LOCK.lock();
        try {
            int count = PROCESS.parts == null ? 0 : PROCESS.parts.size();
            for (Map<Long, Lifetime> ofKind : LIVE.values()) {
                count += ofKind.size();
            }
            return count;
        } finally {
            LOCK.unlock();
        }
    }
}
