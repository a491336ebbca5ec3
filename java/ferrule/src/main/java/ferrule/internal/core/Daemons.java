package ferrule.internal.core;

/** Ferrule's own threads. */
public final class Daemons {
    private Daemons() {
    }

    /** A thread that has not been started. It keeps neither the JVM alive nor its maker's context class loader. */
    public static Thread create(Runnable work, String name) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.setContextClassLoader(Daemons.class.getClassLoader());
        return thread;
    }
}
