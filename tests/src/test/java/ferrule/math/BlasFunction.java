package ferrule.math;

import ferrule.testing.BoundLibrary;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.jcublas.JCublas;

/** A listed BLAS function, with its name taken apart. The listing gives the names of its parameters. */
final class BlasFunction {
    private static final Pattern LISTED = Pattern.compile(" +public static \\S+ (cublas\\w+)\\((.*)\\)");
    private static final Pattern NAME = Pattern.compile("cublas(?:I?([SDCZsdcz][cszd]??))??((?i)"
            + "I?am(?:ax|in)|asum|nrm2|dot[uc]?|axpy|copy|swap|scal|rotm?"
            + "|g[eb]mv|[sh][yebp]mv|t[rbp][ms]v|ger[uc]?|[sh][yep]r2?"
            + "|gemm|[sh][ye]mm|[sh][ye]r(?:k|2k|kx)|tr[ms]m|geam|dgmm|tpttr|trttp)"
            + "(?:3m)?(Batched|StridedBatched)?(?:Ex)?(?:_v2)?(?:_64)?(?:_new)?");

    final Method method;
    final List<String> parameters;
    /** In lower case and without its precision, such as {@code gemm}. */
    final String routine;
    final Precision precision;
    /** Whether the name says that a complex function has a real scalar, as in {@code Csscal}. */
    final boolean hasRealScalar;
    /** Empty, {@code Batched} or {@code StridedBatched}. */
    final String batching;

    private BlasFunction(Method method, List<String> parameters, Matcher name) {
        this.method = method;
        this.parameters = parameters;
        this.routine = name.group(2).toLowerCase(Locale.ROOT).replaceFirst("^i", "");
        // The functions that take their types as arguments run in double precision.
        String prefix = name.group(1) != null ? name.group(1).toUpperCase(Locale.ROOT)
                : routine.equals("dotc") ? "Z" : "D";
        this.precision = Precision.valueOf(prefix.contains("Z") ? "Z" : prefix.contains("C") ? "C" : prefix);
        this.hasRealScalar = prefix.length() == 2;
        this.batching = name.group(3) == null ? "" : name.group(3);
    }

    /** The functions of a class that {@link BlasReference} computes. */
    static List<BlasFunction> of(Class<?> facade) throws IOException {
        List<BlasFunction> functions = new ArrayList<>();
        try (BufferedReader listing = BoundLibrary.listing("cublas")) {
            boolean inside = false;
            for (String line = listing.readLine(); line != null; line = listing.readLine()) {
                inside = line.startsWith(" ") ? inside : line.endsWith(facade.getName());
                Matcher listed = LISTED.matcher(line);
                Matcher name = inside && listed.matches() ? NAME.matcher(listed.group(1)) : null;
                if (name != null && name.matches()) {
                    Method method = Arrays.stream(facade.getMethods()).filter(it -> it.getName().equals(name.group()))
                            .findAny().get();
                    List<String> parameters = Arrays.asList(listed.group(2).replaceAll("[^ ,]+ (\\w+)", "$1")
                            .split(", "));
                    functions.add(new BlasFunction(method, parameters, name));
                }
            }
        }
        return functions;
    }

    boolean isLegacy() {
        return method.getDeclaringClass() == JCublas.class;
    }

    boolean is(String routines) {
        return routine.matches(routines);
    }
}
