package ferrule.internal.cusolverdn;

import ferrule.internal.core.Check;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;
import jcuda.jcusolver.cusolverEigRange;

/** The bounds of an interval of eigenvalues, which only one kind of range reads. */
final class Intervals {
    private Intervals() {
    }

    static void require(String function, int range, Pointer lower, Pointer upper) {
        if (range == cusolverEigRange.CUSOLVER_EIG_RANGE_V && (Pointers.isNull(lower) || Pointers.isNull(upper))) {
            throw Check.wrong(function, Pointers.isNull(lower) ? "vl" : "vu",
                    "is the null pointer, but CUSOLVER_EIG_RANGE_V reads it");
        }
    }
}
