package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUGLDeviceList.*;
import static jcuda.driver.CUgraphicsMapResourceFlags.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import ferrule.testing.HeadlessGl;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUarray;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraphicsResource;
import jcuda.driver.CUmipmappedArray;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("OpenGL")
class OpenGlTest {
    @BeforeAll
    static void startOpenGl() throws IOException, InterruptedException {
        HeadlessGl.start();
    }

    @Test
    void openGlRunsOnTheCudaDevice() {
        CUdevice[] devices = {new CUdevice(), new CUdevice()};

        assertEquals(1, intOf(count -> cuGLGetDevices(count, devices, 2, CU_GL_DEVICE_LIST_ALL)));
        assertEquals(TestDevice.device(), devices[0]);
    }

    @Test
    void aKernelChangesAnOpenGlBuffer() {
        int buffer = HeadlessGl.createBuffer(64);
        CUgraphicsResource[] resources = register(resource -> cuGraphicsGLRegisterBuffer(resource, buffer, 0));
        CUdeviceptr mapped = new CUdeviceptr();

        cuGraphicsResourceSetMapFlags(resources[0], CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE);
        cuGraphicsMapResources(1, resources, null);
        assertEquals(256, longOf(size -> cuGraphicsResourceGetMappedPointer(mapped, size, resources[0])));
        assertFails(CUDA_ERROR_ALREADY_MAPPED,
                () -> cuGraphicsResourceSetMapFlags(resources[0], CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY));
        Kernels.run(Samples.kernel("add"), 1, 64, mapped, 1000);
        cuGraphicsUnmapResources(1, resources, null);

        assertEquals(1063, HeadlessGl.bufferElement(buffer, 63));
    }

    @Test
    void anOpenGlTextureIsReadAndWrittenAsAnArray() {
        int texture = HeadlessGl.createTexture(4, 2);
        CUgraphicsResource[] resources = register(
                resource -> cuGraphicsGLRegisterImage(resource, texture, HeadlessGl.GL_TEXTURE_2D, 0));

        cuGraphicsMapResources(1, resources, null);
        CUarray array = filled(new CUarray(), found -> cuGraphicsSubResourceGetMappedArray(found, resources[0], 0, 0));
        assertArrayEquals(Fixtures.counting(8), Fixtures.read(array, 4, 2));
        CUmipmappedArray mipmap = new CUmipmappedArray();
        cuGraphicsResourceGetMappedMipmappedArray(mipmap, resources[0]);
        Fixtures.write(Fixtures.level(mipmap, 0), Pointer.to(new int[] {0, 0, 0, 0, 0, 0, 66, 0}), 4, 2);
        cuGraphicsUnmapResources(1, resources, null);

        assertEquals(66, HeadlessGl.texel(texture, 2, 1));
    }

    @Test
    @SuppressWarnings("deprecation")
    void theOldFunctionsShareABuffer() {
        CUcontext context = filled(new CUcontext(), created -> cuGLCtxCreate(created, 0, TestDevice.device()));
        try {
            int buffer = HeadlessGl.createBuffer(64);
            CUdeviceptr mapped = new CUdeviceptr();
            cuGLInit();
            cuGLRegisterBufferObject(buffer);
            cuGLSetBufferObjectMapFlags(buffer, 0);

            assertEquals(256, longOf(size -> cuGLMapBufferObject(mapped, size, buffer)));
            cuMemsetD32(mapped, 77, 1);
            cuGLUnmapBufferObject(buffer);
            assertEquals(77, HeadlessGl.bufferElement(buffer, 0));

            assertEquals(256, longOf(size -> cuGLMapBufferObjectAsync(mapped, size, buffer, null)));
            cuMemsetD32Async(mapped, 88, 1, null);
            cuGLUnmapBufferObjectAsync(buffer, null);
            assertEquals(88, HeadlessGl.bufferElement(buffer, 0));
            cuGLUnregisterBufferObject(buffer);
        } finally {
            cuCtxDestroy(context);
        }
    }

    private static CUgraphicsResource[] register(Consumer<CUgraphicsResource> registration) {
        CUgraphicsResource resource = filled(new CUgraphicsResource(), registration);
        Cleanup.afterTest(() -> cuGraphicsUnregisterResource(resource));
        return new CUgraphicsResource[] {resource};
    }
}
