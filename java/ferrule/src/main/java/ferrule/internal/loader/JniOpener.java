package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Problem;
import java.io.File;

/** Loads a JNI library for Ferrule's class loader. */
final class JniOpener implements Opener {
    static final String OTHER_CLASS_LOADER = "other-class-loader";
    private static final String NATIVE_ACCESS_DENIED = "native-access-denied";

    @Override
    public Problem open(File file) {
        Problem problem = FileCheck.before(file);
        if (problem != null) {
            return problem;
        }
        try {
            System.load(file.getPath());
            return null;
        } catch (UnsatisfiedLinkError e) {
            String message = String.valueOf(e.getMessage());
            if (message.contains("in another classloader")) {
                return new Problem(OTHER_CLASS_LOADER, file + " is loaded already by another class loader.",
                        "Give each class loader a copy of its own, or load it from a parent that they share.");
            }
            return FileCheck.after(file, message);
        } catch (RuntimeException e) {
            return denied(e);
        }
    }

    /** Explains an {@code IllegalCallerException}, a class that Java 8 lacks, and rethrows anything else. */
    static Problem denied(RuntimeException e) {
        if (!e.getClass().getName().equals("java.lang.IllegalCallerException")) {
            throw e;
        }
        return new Problem(NATIVE_ACCESS_DENIED, "this JVM denies native access to Ferrule.",
                "Start Java with --enable-native-access=" + moduleName());
    }

    private static String moduleName() {
        try {
            Object module = Class.class.getMethod("getModule").invoke(JniOpener.class);
            Object name = module.getClass().getMethod("getName").invoke(module);
            return name == null ? "ALL-UNNAMED" : name.toString();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Every JVM that can deny native access has modules", e);
        }
    }
}
