package ferrule;

/** The shape of a Fourier transform. */
public final class Fft {
    private Fft() {
    }
}
