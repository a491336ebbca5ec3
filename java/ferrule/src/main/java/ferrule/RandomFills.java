package ferrule;

/** Fills a scope's arrays with random numbers. */
final class RandomFills {
    private RandomFills() {
    }

    static void fillUniform(Scope scope, DeviceArray<?> array, long seed) {
        throw new UnsupportedOperationException();
    }

    static void fillNormal(Scope scope, DeviceArray<?> array, long seed) {
        throw new UnsupportedOperationException();
    }
}
