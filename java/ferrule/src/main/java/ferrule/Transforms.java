package ferrule;

/** Checks the arguments of a scope's Fourier transforms, and gives their results a type. */
final class Transforms {
    private Transforms() {
    }

    static <T extends DeviceArray<?>> T fft(Scope scope, Fft shape, T signals) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> T inverseFft(Scope scope, Fft shape, T spectra) {
        throw new UnsupportedOperationException();
    }
}
