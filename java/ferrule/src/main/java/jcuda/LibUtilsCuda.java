package jcuda;

/** Loads a program's own JNI libraries that use CUDA. */
public class LibUtilsCuda {
    private LibUtilsCuda() {
    }

    /** The same as {@link LibUtils#loadLibrary}, whose errors already name a missing CUDA library. */
    public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
        LibUtils.loadLibrary(libraryName, dependentLibraryNames);
    }
}
