package ferrule.cusolver;

import ferrule.testing.BoundLibrary;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.JCusolverMg;
import jcuda.jcusolver.JCusolverRf;
import jcuda.jcusolver.JCusolverSp;

/** The listed functions, with one lower-case name for each parameter that they spell in several ways. */
final class Signatures {
    private static final Pattern FUNCTION = Pattern.compile("  public static int (\\w+)\\((.*)\\).*");
    /** Each a pattern and its replacement, applied in turn. */
    private static final String[][] SPELLINGS = {
        {"^(array_d_|d_|h_|dev)|_?array$|rand$|64$|^ge(sv|ls)_irs_", ""},
        {"^(ld)?d(a|b|x|ipiv)$", "$1$2"},
        {"^(d?workspace|pbuffer|bufferondevice)$", "work"},
        {"^(lwork_bytes|workspaceinbytes(ondevice)?)$", "lwork"},
        {"^bufferonhost$", "hostwork"},
        {"^workspaceinbytesonhost$", "lhostwork"},
        {"^(csr(val|rowptr|colind)|nnz)a$", "$1"},
    };
    private static final Map<String, List<String>> NAMES = new HashMap<>();
    private static final Map<String, List<Method>> METHODS =
            Stream.of(JCusolverDn.class, JCusolverSp.class, JCusolverRf.class, JCusolverMg.class)
                    .flatMap(type -> Stream.of(type.getMethods())).collect(Collectors.groupingBy(Method::getName));

    static {
        BoundLibrary.listing("cusolver").lines().map(FUNCTION::matcher).filter(Matcher::matches)
                .forEach(line -> NAMES.put(line.group(1), Stream.of(line.group(2).split(", "))
                        .map(Signatures::nameIn).collect(Collectors.toList())));
    }

    private Signatures() {
    }

    static boolean exists(String function) {
        return NAMES.containsKey(function);
    }

    static List<String> namesOf(String function) {
        return NAMES.computeIfAbsent(function, unknown -> {
            throw new AssertionError(unknown + " is not listed");
        });
    }

    static Stream<Method> overloads(String function) {
        return METHODS.get(function).stream();
    }

    /** The widest, where overloads differ. */
    static Class<?> typeOf(String function, String name) {
        int index = namesOf(function).indexOf(name);
        return overloads(function).<Class<?>>map(method -> method.getParameterTypes()[index])
                .reduce((a, b) -> a == int[].class ? b : a).orElseThrow(AssertionError::new);
    }

    static int invoke(Method method, Object... arguments) {
        try {
            return (Integer) method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException) {
                throw (RuntimeException) e.getCause();
            }
            throw new AssertionError(method.getName(), e.getCause());
        } catch (IllegalAccessException | IllegalArgumentException e) {
            throw new AssertionError(method.toString(), e);
        }
    }

    private static String nameIn(String declaration) {
        String name = declaration.substring(declaration.indexOf(' ') + 1).toLowerCase(Locale.ROOT);
        for (String[] spelling : SPELLINGS) {
            name = name.replaceAll(spelling[0], spelling[1]);
        }
        return name;
    }
}
