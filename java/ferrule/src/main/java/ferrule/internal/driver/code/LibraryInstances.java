package ferrule.internal.driver.code;

import ferrule.internal.driver.context.Contexts;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jcuda.NativePointerObject;

/** Owns what a library has in one context: its module and functions there end with either of the two. */
final class LibraryInstances {
    /** By library or kernel, and context. Guarded by {@link Lifetimes#LOCK}. */
    private static final Map<List<Lifetime>, Lifetime> LIVE = new HashMap<>();

    private LibraryInstances() {
    }

    /** The owner of what a library, or one of its kernels, yields in the current context. */
    static Lifetime of(NativePointerObject source, Class<?> kind) {
        Lifetime ofSource = Handles.lifetime(source, kind);
        Lifetime context = Contexts.current();
        if (context == null) {
            return ofSource;
        }
        Lifetimes.LOCK.lock();
        try {
            return LIVE.computeIfAbsent(Arrays.asList(ofSource, context), key -> start(key, ofSource, context));
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    private static Lifetime start(List<Lifetime> key, Lifetime source, Lifetime context) {
        Lifetime instance = Lifetimes.startUnlisted(0, -1, context);
        Lifetimes.addOwner(instance, source);
        Lifetimes.onEnd(instance, () -> LIVE.remove(key));
        return instance;
    }
}
