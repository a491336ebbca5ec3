package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Problem;
import java.io.File;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Opens what a library needs from its own folder. NVRTC asks the system for its builtins by name, which finds them
 * outside the search path only once they are open.
 */
final class Companions {
    private Companions() {
    }

    /** Returns null if one was opened, or if the folder has none and none is required. */
    static Problem open(CudaLibrary library, File file, boolean required, Outcome outcome) {
        File real = FileCheck.realFile(file);
        String prefix = null;
        for (int major = CudaLibrary.OLDEST_MAJOR; major <= CudaLibrary.NEWEST_MAJOR; major++) {
            for (String name : library.fileNames(major)) {
                if (file.getName().startsWith(name) || real.getName().startsWith(name)) {
                    prefix = library.companionPrefix(major);
                }
            }
        }
        if (prefix == null) {
            return null;
        }
        List<File> companions = Toolkits.startingWith(real.getParentFile(), prefix);
        if (companions.isEmpty()) {
            companions = Toolkits.startingWith(file.getParentFile(), prefix);
        }
        Problem problem = !required ? null : new Problem("missing-companion", file + " needs " + prefix + "*, which is "
                + "not in its folder.", "Install " + library.title() + " again, or copy all of its files together.");
        // A folder can hold the companions of several minor versions, and only the library knows which one it wants.
        Set<File> opened = new HashSet<>();
        for (File companion : companions) {
            Problem unusable = FileCheck.before(companion);
            String error = unusable == null ? LoaderNative.openCompanion(companion.getPath()) : null;
            if (unusable != null || error != null) {
                problem = unusable != null ? unusable : FileCheck.after(companion, error);
            } else if (opened.add(FileCheck.realFile(companion))) {
                outcome.addCompanion(companion.getPath());
            }
        }
        return opened.isEmpty() ? problem : null;
    }
}
