package ferrule.cusolver;

import ferrule.internal.loader.CudaLibrary;
import ferrule.math.Precision;
import java.util.stream.Stream;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverDnParams;

/** One way to call a dense routine: by its precision's letter, or through a 64-bit function. Each serves one test. */
final class Form {
    static final String TYPED = "ferrule.cusolver.Form#typed";
    static final String WIDE = "ferrule.cusolver.Form#wide";
    static final String ALL = "ferrule.cusolver.Form#all";

    final Precision precision;

    /** A letter, X, or nothing for the 64-bit functions that CUDA 13 dropped. */
    private final String prefix;
    private cusolverDnHandle handle;

    Form(Precision precision, String prefix) {
        this.precision = precision;
        this.prefix = prefix;
    }

    static Stream<Form> typed() {
        return Stream.of(Precision.values()).map(precision -> new Form(precision, precision.name()));
    }

    static Stream<Form> wide() {
        return Stream.of(Precision.values()).map(precision -> new Form(precision, "X"));
    }

    static Stream<Form> all() {
        Stream<Form> dropped = Stream.of(Precision.values()).map(precision -> new Form(precision, ""))
                .filter(form -> CudaLibrary.CUSOLVER.hasSymbol("cusolverDnPotrf"));
        return Stream.concat(Stream.concat(typed(), wide()), dropped);
    }

    boolean isTyped() {
        return prefix.equals(precision.name());
    }

    boolean isDropped() {
        return prefix.isEmpty();
    }

    cusolverDnHandle handle() {
        handle = handle != null ? handle : Solvers.dense();
        return handle;
    }

    /** Takes the name for real numbers, and calls the Hermitian or unitary counterpart for complex ones. */
    Routine routine(String name) {
        if (isTyped()) {
            String typed = "cusolverDn" + prefix + name;
            return new Routine(Signatures.exists(typed) ? typed
                    : "cusolverDn" + prefix + name.replaceFirst("^sy", "he").replaceFirst("^or", "un"), precision,
                    handle());
        }
        String wide = isDropped() ? Character.toUpperCase(name.charAt(0)) + name.substring(1) : prefix + name;
        return new Routine("cusolverDn" + wide, precision, handle()).with("params", Solvers.created(
                new cusolverDnParams(), JCusolverDn::cusolverDnCreateParams, JCusolverDn::cusolverDnDestroyParams));
    }

    @Override
    public String toString() {
        return isTyped() ? prefix : precision + (isDropped() ? " through the first 64-bit functions" : " through X");
    }
}
