// The natives of HeadlessGl. They take only numbers, so they need no jni.h, which the kit's runtime lacks.
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdlib.h>

#define NATIVE(name, ...) Java_ferrule_testing_HeadlessGl_##name(void *env, void *type, ##__VA_ARGS__)

static EGLDisplay display_of_cuda_device(EGLAttrib ordinal)
{
    PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC) eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICEATTRIBEXTPROC query =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC) eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLDeviceEXT devices[32];
    EGLint count = 0;
    if (list && query && list(32, devices, &count)) {
        for (int i = 0; i < count; i++) {
            EGLAttrib found;
            if (query(devices[i], EGL_CUDA_DEVICE_NV, &found) && found == ordinal) {
                return eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
            }
        }
    }
    return EGL_NO_DISPLAY;
}

static GLuint *counting(int count)
{
    GLuint *values = malloc(count * sizeof *values);
    for (int i = 0; i < count; i++) {
        values[i] = i;
    }
    return values;
}

int NATIVE(createContext)
{
    EGLDisplay display = display_of_cuda_device(0);
    if (display == EGL_NO_DISPLAY) {
        return EGL_BAD_DISPLAY;
    }
    if (eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API)) {
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
        if (context != EGL_NO_CONTEXT) {
            eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
        }
    }
    return eglGetError();
}

int NATIVE(createBuffer, int count)
{
    GLuint buffer;
    GLuint *values = counting(count);
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, count * sizeof *values, values, GL_DYNAMIC_DRAW);
    free(values);
    return buffer;
}

int NATIVE(bufferElement, int buffer, int index)
{
    GLint value = -1;
    glGetNamedBufferSubData(buffer, index * sizeof value, sizeof value, &value);
    return value;
}

int NATIVE(createTexture, int width, int height)
{
    GLuint texture;
    GLuint *values = counting(width * height);
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, GL_R32UI, width, height);
    glTextureSubImage2D(texture, 0, 0, 0, width, height, GL_RED_INTEGER, GL_UNSIGNED_INT, values);
    free(values);
    return texture;
}

int NATIVE(texel, int texture, int x, int y)
{
    GLint value = -1;
    glGetTextureSubImage(texture, 0, x, y, 0, 1, 1, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, sizeof value, &value);
    return value;
}
