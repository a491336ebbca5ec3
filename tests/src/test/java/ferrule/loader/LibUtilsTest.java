package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;

import jcuda.JCudaVersion;
import jcuda.LibUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names under which JCuda's clients have packed their own libraries. */
class LibUtilsTest {
    @ParameterizedTest
    @CsvSource({
        "Linux, amd64, libX-linux-x86_64.so",
        "Linux, i386, libX-linux-x86.so",
        "Linux, aarch64, libX-linux-aarch64.so",
        "Linux, ppc64le, libX-linux-ppc_64.so",
        "Windows 11, amd64, X-windows-x86_64.dll",
        "Windows Server 2022, x86, X-windows-x86.dll",
        "Mac OS X, x86_64, libX-apple-x86_64.dylib",
        "SunOS, sparc, libX-sun-sparc.so",
    })
    void fileNames(String os, String arch, String expected) {
        String realOs = System.setProperty("os.name", os);
        String realArch = System.setProperty("os.arch", arch);
        String name;
        try {
            name = LibUtils.createLibraryFileName(LibUtils.createPlatformLibraryName("X"));
        } finally {
            System.setProperty("os.name", realOs);
            System.setProperty("os.arch", realArch);
        }
        assertEquals(expected, name);
    }

    @Test
    void theVersionIsTheApiLevel() {
        assertEquals("12.6.0", JCudaVersion.get());
    }
}
