package ferrule;

import java.io.Serializable;

/**
 * A kernel written in Java: a lambda, a method reference or an object, which Ferrule translates for the GPU.
 *
 * <pre>{@code
 * gpu.forEach(y.length, i -> y[i] += a * x[i]);
 * }</pre>
 *
 * <p>It is {@code Serializable} only so that a lambda tells which method it stands for. Nothing is serialized.
 */
public interface Body extends Serializable {
    /** Runs for each index of a range of {@code long}. */
    @FunctionalInterface
    interface OfLong extends Body {
        /** Does the work of one index. */
        void run(long index);
    }

    /** Runs for each index of a range. It extends {@link OfLong} so that the type of the count picks the overload. */
    @FunctionalInterface
    interface OfInt extends OfLong {
        /** Does the work of one index. */
        void run(int index);

        /** Does the work of one index, which must fit in an {@code int}. */
        @Override
        default void run(long index) {
            run(Math.toIntExact(index));
        }
    }

    /** Runs for each point of a rectangle. Neighbouring threads differ in {@code x}. */
    @FunctionalInterface
    interface Of2D extends Body {
        /** Does the work of one point. */
        void run(int x, int y);
    }

    /** Runs for each point of a box. Neighbouring threads differ in {@code x}. */
    @FunctionalInterface
    interface Of3D extends Body {
        /** Does the work of one point. */
        void run(int x, int y, int z);
    }

    /** Runs in each thread of a {@link Grid}, and asks {@link Block} where it is. */
    @FunctionalInterface
    interface OfGrid extends Body {
        /** Does the work of one thread. */
        void run();
    }
}
