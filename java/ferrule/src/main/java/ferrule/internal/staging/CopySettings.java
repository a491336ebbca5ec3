package ferrule.internal.staging;

import ferrule.internal.system.Settings;

/** The two settings of staged copies, read at the first copy. */
final class CopySettings {
    private static final int DEFAULT_POOL_MIB = 64;
    private static final int LARGEST_POOL_MIB = 1 << 16;
    /** Enough to fill a PCIe 5 link, and leaves a quarter of the default pool to other copies. */
    private static final int DEFAULT_THREADS = 12;
    private static final int MOST_THREADS = 64;

    /** Zero until the settings have been applied. */
    private static volatile int threads;

    private CopySettings() {
    }

    /** The most threads that work on one copy, the caller's included. */
    static int threads() {
        int applied = threads;
        return applied != 0 ? applied : apply();
    }

    static boolean areApplied() {
        return threads != 0;
    }

    private static int apply() {
        int cores = Runtime.getRuntime().availableProcessors();
        int count = read("ferrule.copy.threads", Math.min(cores, DEFAULT_THREADS), 1, MOST_THREADS);
        StagingNative.setPoolLimit((long) read("ferrule.copy.pool.mib", DEFAULT_POOL_MIB, 0, LARGEST_POOL_MIB) << 20);
        threads = count;
        return count;
    }

    private static int read(String property, int fallback, int least, int most) {
        String text = Settings.get(property);
        if (text == null) {
            return fallback;
        }
        int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
        if (value < least || value > most) {
            throw new IllegalArgumentException(Settings.source(property) + " must be a whole number from " + least
                    + " to " + most + ", but is \"" + text + "\"");
        }
        return value;
    }
}
