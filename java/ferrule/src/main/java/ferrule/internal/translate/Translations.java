package ferrule.internal.translate;

import ferrule.internal.observe.FlightEvent;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The translations of one class of bodies, which go when the class does. No lock is held while translating, since that
 * may initialize the user's classes.
 */
public final class Translations {
    private static final int MOST = 32;
    private static final ClassValue<Translations> BY_CLASS = new ClassValue<Translations>() {
        @Override
        protected Translations computeValue(Class<?> type) {
            return new Translations();
        }
    };

    /** The newest first. */
    private volatile Translation[] known = {};
    /** Until a table turns out to change, which would cost a compilation each time. */
    private volatile boolean withTables = true;

    private Translations() {
    }

    /**
     * Reads a body's values, and translates it unless that was done for values of their shape. {@code keeper} is the
     * body's class, or else that of a lambda in it.
     */
    public static Captured of(Class<?> keeper, Form form, Object body, DeviceArrays arrays) throws Refusal {
        Translations translations = BY_CLASS.get(keeper);
        for (Translation translation : translations.known) {
            Captured values = translation.form == form ? translation.read(body) : null;
            if (values != null) {
                return values;
            }
        }
        return translations.translate(keeper, form, body, arrays);
    }

    /** Has this class of bodies take its tables as arrays from now on. Returns whether that is news. */
    public static boolean forgoTables(Class<?> keeper) {
        Translations translations = BY_CLASS.get(keeper);
        synchronized (translations) {
            boolean had = translations.withTables;
            translations.withTables = false;
            translations.known = had ? new Translation[0] : translations.known;
            return had;
        }
    }

    private Captured translate(Class<?> keeper, Form form, Object body, DeviceArrays arrays) throws Refusal {
        for (Translation translation : known) {
            if (translation.hasChangedTable()) {
                forgoTables(keeper);
            }
        }
        // Another thread may change a field between the translator's question and the reading.
        for (int attempt = 0; attempt < MOST; attempt++) {
            Translation translation = ask(keeper, form, body, new Interview(arrays, withTables));
            add(translation);
            Captured values = translation.read(body);
            if (values != null) {
                return values;
            }
        }
        throw new IllegalStateException("Another thread keeps changing the objects that the kernel has captured");
    }

    private static Translation ask(Class<?> keeper, Form form, Object body, Interview interview) throws Refusal {
        Object event = FlightEvent.TRANSLATE.begin();
        ByteBuffer reply = interview.conduct(form, body);
        boolean accepted = reply.get() != 0;
        FlightEvent.TRANSLATE.end(event, keeper.getName(), accepted);
        if (!accepted) {
            throw new Refusal(reply);
        }
        return new Translation(form, reply, interview);
    }

    private synchronized void add(Translation translation) {
        Translation[] all = Arrays.copyOf(known, Math.min(known.length + 1, MOST));
        System.arraycopy(known, 0, all, 1, all.length - 1);
        all[0] = translation;
        known = all;
    }
}
