package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;

/** Just enough OpenGL, through EGL and without a display, to share buffers and textures with CUDA. */
public final class HeadlessGl {
    public static final int GL_TEXTURE_2D = 0x0de1;
    private static final int EGL_SUCCESS = 0x3000;

    private HeadlessGl() {
    }

    /** Makes a new OpenGL context on CUDA's device 0 current on this thread. Its objects last as long as the JVM. */
    public static void start() throws IOException, InterruptedException {
        NativeHelper.load("headless_gl.c", "libegl-dev, libgl-dev and libopengl0",
                "-l:libEGL.so.1", "-l:libOpenGL.so.0");
        assertEquals(EGL_SUCCESS, createContext(), "EGL's status when asked for a context on the GPU");
    }

    /** A buffer of the ints 0, 1, 2 and so on. */
    public static native int createBuffer(int count);

    public static native int bufferElement(int buffer, int index);

    /** A two-dimensional texture of the unsigned ints 0, 1, 2 and so on, row by row. */
    public static native int createTexture(int width, int height);

    public static native int texel(int texture, int x, int y);

    private static native int createContext();
}
