package ferrule.cusolver;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.testing.TestDevice;
import java.util.function.ToIntFunction;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.JCusolverRf;
import jcuda.jcusolver.JCusolverSp;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverRfHandle;
import jcuda.jcusolver.cusolverSpHandle;
import jcuda.jcusolver.cusolverStatus;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseMatDescr;

/** Objects of cuSOLVER for a test under {@code @WithContext}, which are destroyed after it. */
final class Solvers {
    private Solvers() {
    }

    /** Whether the echo stands in for the library, as in {@link OperandFitTest}. */
    static boolean isEchoed() {
        return !TestDevice.isGpu();
    }

    /** Runs assertions on results, which the echo does not compute. */
    static void verify(Runnable assertions) {
        if (!isEchoed()) {
            assertions.run();
        }
    }

    static void ok(int status) {
        assertEquals(cusolverStatus.stringFor(0), cusolverStatus.stringFor(status));
    }

    static <T> T created(T object, ToIntFunction<T> create, ToIntFunction<T> destroy) {
        return MathFixtures.owned(object, it -> ok(create.applyAsInt(it)), it -> ok(destroy.applyAsInt(it)));
    }

    static cusolverDnHandle dense() {
        return created(new cusolverDnHandle(), JCusolverDn::cusolverDnCreate, JCusolverDn::cusolverDnDestroy);
    }

    static cusolverSpHandle sparse() {
        return created(new cusolverSpHandle(), JCusolverSp::cusolverSpCreate, JCusolverSp::cusolverSpDestroy);
    }

    static cusolverRfHandle refactorization() {
        return created(new cusolverRfHandle(), JCusolverRf::cusolverRfCreate, JCusolverRf::cusolverRfDestroy);
    }

    static cusparseMatDescr descriptor() {
        return created(new cusparseMatDescr(), JCusparse::cusparseCreateMatDescr, JCusparse::cusparseDestroyMatDescr);
    }
}
