package ferrule.internal.loader;

import ferrule.internal.system.Problem;
import java.security.CodeSource;
import jcuda.Pointer;

/** JCuda's jar has classes with the names of Ferrule's, and the jar that comes first on the class path wins. */
final class Shadowing {
    private Shadowing() {
    }

    /** For when package {@code jcuda} is not Ferrule's own. */
    static Problem problem() {
        String theirs = origin(Pointer.class);
        String ours = origin(Shadowing.class);
        return new Problem("jcuda-first", theirs.equals(ours)
                ? "JCuda's classes have replaced Ferrule's when they were merged into " + ours + "."
                : "JCuda's classes in " + theirs + " come before Ferrule's in " + ours + " on the class path.",
                "Exclude org.jcuda:jcuda and org.jcuda:jcuda-natives from the dependency that brings them in, which"
                + " \"mvn dependency:tree -Dincludes=org.jcuda\" shows. Maven: <exclusion><groupId>org.jcuda"
                + "</groupId><artifactId>jcuda</artifactId></exclusion>. Gradle: exclude(group = \"org.jcuda\","
                + " module = \"jcuda\").");
    }

    private static String origin(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        return source == null || source.getLocation() == null ? "an unknown place" : source.getLocation().toString();
    }
}
