package ferrule.internal.staging;

/** The entries of the bridge's {@code staging} module. */
final class StagingNative {
    private StagingNative() {
    }

    static native void setPoolLimit(long bytes);

    static native long poolSize();

    static native void contextEnding(long context);

    static native void releaseIdleBlocks(boolean alsoOfCurrentContext);

    /** {@code start} is a byte offset into {@code array}, or an address if that is null. */
    static native int copy(boolean toDevice, long device, Object array, int element, long start, long bytes,
            int threads);

    static native int copyInStream(boolean toDevice, long device, Object array, int element, long start, long bytes,
            int threads, long stream);

    static native int copyRows(boolean toDevice, long device, Object array, int element, long start, long bytes,
            int threads, int width, int pitch);

    private static native void help(long job, Object array);

    /** Called by {@link #copy} for each further thread that it could use. */
    private static boolean recruit(long job, Object array) {
        // Not a lambda, whose first use would add tens of milliseconds to a program's first large copy.
        return CopyThreads.offer(new Runnable() {
            @Override
            public void run() {
                help(job, array);
            }
        });
    }
}
