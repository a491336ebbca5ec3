package ferrule;

import ferrule.internal.algebra.Fourier;
import ferrule.internal.algebra.Transform;
import ferrule.internal.objects.Allocations;
import ferrule.internal.templates.NumberType;
import java.util.Objects;

/** Checks the arguments of a scope's Fourier transforms, and gives their results a type. */
final class Transforms {
    private Transforms() {
    }

    static <T extends DeviceArray<?>> T run(Scope scope, Fft fft, T input, boolean isInverse) {
        Objects.requireNonNull(fft, "shape");
        NumberType type = TypedArrays.typeOf(input, isInverse ? "spectra" : "signals");
        if (type != NumberType.FLOAT && type != NumberType.DOUBLE) {
            throw new IllegalArgumentException("A Fourier transform needs an array of float or double, not " + input);
        }
        long each = fft.shape.elements(isInverse);
        if (input.length() % each != 0) {
            throw new IllegalArgumentException("A " + (isInverse ? "spectrum" : "signal") + " of " + fft + " has "
                    + each + " elements" + (isInverse || !fft.shape.isReal ? ", two for each complex number" : "")
                    + ", so " + input + " holds no whole number of them");
        }
        Transform transform = new Transform(fft.shape, type, input.length() / each, isInverse);
        T output = TypedArrays.like(input, scope.queue, transform.batch * fft.shape.elements(!isInverse));
        Allocations.initialized(output.memory,
                () -> Fourier.run(scope.programs(), scope.queue, transform, input.memory, output.memory));
        return output;
    }
}
