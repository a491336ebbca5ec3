package ferrule.internal.system.binary;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a library needs from others and offers them. Weak and delay-loaded needs are left out. */
public final class Linkage {
    /** ELF does not say which library is to define a symbol. */
    public static final String ANY_LIBRARY = "";

    final List<String> needed = new ArrayList<>();
    final Map<String, Set<String>> imports = new HashMap<>();
    final Set<String> exports = new HashSet<>();
    final Map<String, Set<String>> neededVersions = new LinkedHashMap<>();
    final Set<String> definedVersions = new HashSet<>();
    String soname;
    String rPath;
    String runPath;
    boolean program;

    Linkage() {
    }

    public List<String> needed() {
        return needed;
    }

    /** Returns the symbols wanted from one of {@link #needed} (PE; an ordinal is "#7") or {@link #ANY_LIBRARY}. */
    public Set<String> importsFrom(String library) {
        return imports.getOrDefault(library, Collections.emptySet());
    }

    public Set<String> exports() {
        return exports;
    }

    /** Returns symbol versions such as GLIBC_2.17, by the library that must define them. */
    public Map<String, Set<String>> neededVersions() {
        return neededVersions;
    }

    public Set<String> definedVersions() {
        return definedVersions;
    }

    /** May be null. */
    public String soname() {
        return soname;
    }

    /** Null if there is none, or if {@link #runPath} overrides it. */
    public String rPath() {
        return runPath == null ? rPath : null;
    }

    /** May be null. */
    public String runPath() {
        return runPath;
    }

    /** Returns whether this is a position-independent program, whose header is that of a library. */
    public boolean isProgram() {
        return program;
    }
}
