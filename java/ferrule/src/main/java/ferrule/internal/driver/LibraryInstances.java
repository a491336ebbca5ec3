package ferrule.internal.driver;

import ferrule.internal.core.Handles;
import ferrule.internal.core.Lifetime;
import ferrule.internal.core.Lifetimes;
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

    /** A lifetime has one owner, so a second one stands in the library, and each ends the other. */
    private static Lifetime start(List<Lifetime> key, Lifetime source, Lifetime context) {
        Lifetime inContext = Lifetimes.startUnlisted(0, -1, context);
        Lifetime inLibrary = Lifetimes.startUnlisted(0, -1, source);
        Lifetimes.onEnd(inLibrary, () -> Lifetimes.end(inContext, "cuLibraryUnload"));
        Lifetimes.onEnd(inContext, () -> {
            LIVE.remove(key);
            Lifetimes.end(inLibrary, "the end of its context");
        });
        return inContext;
    }
}
