package ferrule.internal.compile;

import ferrule.internal.system.FileCheck;
import java.io.File;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Ferrule's own versions of the C and C++ headers that sources commonly include, and that NVRTC lacks. */
final class StandardHeaders {
    private static final String FOLDER = "ferrule-std/";
    /**
     * Each row is a resource, and then the names that stand for it. What device code can use of CUDA's headers among
     * them is built into NVRTC, and the toolkit's versions are for the host.
     */
    private static final String[] TABLE = {
        "basics.h assert.h cassert stdbool.h stddef.h cstddef stdio.h cstdio stdlib.h cstdlib string.h cstring time.h"
                + " ctime initializer_list new iostream string vector"
                + " builtin_types.h device_launch_parameters.h vector_functions.h vector_types.h",
        "integers.h stdint.h cstdint inttypes.h cinttypes",
        "ranges.h limits.h climits float.h cfloat",
        "math.h math.h cmath cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h",
        "numeric_limits.h limits",
        "type_traits.h type_traits",
        "utility.h utility algorithm array",
    };

    private StandardHeaders() {
    }

    /** Returns the unit with the headers that it may include and does not have itself, or null if there are none. */
    static Unit addedTo(Unit unit, HeaderFiles files, List<File> toolkitFolders) {
        // The toolkit's folder is /usr/include on Debian, where it has the host's C library too.
        List<File> foreign = toolkitFolders.stream().map(FileCheck::realFile).collect(Collectors.toList());
        Map<String, String> added = new HashMap<>();
        for (String row : TABLE) {
            String[] names = row.split(" ");
            for (String name : Arrays.asList(names).subList(1, names.length)) {
                if (files.mayInclude(name) && files.found(name).stream().map(File::getParentFile)
                        .allMatch(foreign::contains)) {
                    added.put(name, "#include <" + FOLDER + names[0] + ">\n");
                }
            }
        }
        added.keySet().removeAll(unit.headers.keySet());
        if (added.isEmpty()) {
            return null;
        }
        Unit supplied = unit.copy();
        supplied.headers.putAll(added);
        for (String row : TABLE) {
            String resource = FOLDER + row.substring(0, row.indexOf(' '));
            supplied.headers.put(resource, Inputs.text(Inputs.resource(StandardHeaders.class, resource)));
        }
        return supplied;
    }

    /** Whether a compilation may have failed for want of these headers. */
    static boolean mayMend(String log, List<File> toolkitFolders) {
        return MissingHeaders.nameIn(log) != null
                || toolkitFolders.stream().anyMatch(folder -> log.contains(folder.getPath()));
    }
}
