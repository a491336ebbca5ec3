package ferrule.internal.cusparse;

import ferrule.internal.math.KeptMemory;
import ferrule.internal.memory.Pointers;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcusparse.cusparseSpGEMMDescr;

/** Checks the memory behind the descriptors that an operation uses, as far as that step of it touches them. */
final class Operands {
    private Operands() {
    }

    static void vectors(String function, NativePointerObject x, NativePointerObject y) {
        Descriptor.of(x).check(function, "vecX");
        Descriptor.of(y).check(function, "vecY");
    }

    static void matrixAndVectors(String function, NativePointerObject a, NativePointerObject x, NativePointerObject y) {
        Descriptor.of(a).check(function, "matA");
        vectors(function, x, y);
    }

    /** Null stands for a matrix that the step does not touch. */
    static void matrices(String function, NativePointerObject a, NativePointerObject b, NativePointerObject c) {
        Descriptor.of(a).check(function, "matA");
        Descriptor.of(b).check(function, "matB");
        Descriptor.of(c).check(function, "matC");
    }

    static void patterns(String function, NativePointerObject a, NativePointerObject b) {
        Descriptor.of(a).checkPattern(function, "matA");
        Descriptor.of(b).checkPattern(function, "matB");
    }

    /** Without a buffer, the call only asks for its size. */
    static void patternUnlessQuery(String function, NativePointerObject c, Pointer buffer) {
        if (!Pointers.isNull(buffer)) {
            Descriptor.of(c).checkPattern(function, "matC");
        }
    }

    static void denseToOffsets(String function, NativePointerObject dense, NativePointerObject sparse) {
        Descriptor.of(dense).check(function, "matA");
        Descriptor.of(sparse).checkOffsets(function, "matB");
    }

    /** Checks the {@code externalBuffer}s of these numbers, which earlier steps of a product were given. */
    static void buffers(String function, cusparseSpGEMMDescr product, int... numbers) {
        for (int number : numbers) {
            KeptMemory.checkOnly("externalBuffer" + number, product, function, "spgemmDescr");
        }
    }
}
