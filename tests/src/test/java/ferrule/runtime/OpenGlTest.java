package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.testing.HeadlessGl;
import ferrule.testing.NeedsGpu;
import java.io.IOException;
import jcuda.Pointer;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaGLDeviceList;
import jcuda.runtime.cudaGraphicsMapFlags;
import jcuda.runtime.cudaGraphicsResource;
import jcuda.runtime.cudaMipmappedArray;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@NeedsGpu("OpenGL")
class OpenGlTest extends RuntimeFixture {
    @BeforeAll
    static void startOpenGl() throws IOException, InterruptedException {
        HeadlessGl.start();
    }

    @Test
    void openGlRunsOnTheCudaDevice() {
        int[] devices = {-1, -1};
        assertEquals(1, intOf(count -> cudaGLGetDevices(count, devices, 2, cudaGLDeviceList.cudaGLDeviceListAll)));
        assertEquals(0, devices[0]);
    }

    @Test
    void aBufferIsWrittenThroughItsMapping() {
        int buffer = HeadlessGl.createBuffer(64);
        cudaGraphicsResource[] resources = {new cudaGraphicsResource()};
        cudaGraphicsGLRegisterBuffer(resources[0], buffer, 0);
        cudaGraphicsResourceSetMapFlags(resources[0], cudaGraphicsMapFlags.cudaGraphicsMapFlagsNone);
        cudaGraphicsMapResources(1, resources, null);
        assertFails(cudaError.cudaErrorAlreadyMapped, () -> cudaGraphicsResourceSetMapFlags(resources[0], 1));
        Pointer mapped = new Pointer();
        assertEquals(256, longOf(size -> cudaGraphicsResourceGetMappedPointer(mapped, size, resources[0])));
        assertArrayEquals(new int[] {0, 1, 2}, download(mapped, 3));
        cudaMemset(mapped, 0xff, 4);
        cudaGraphicsUnmapResources(1, resources, null);
        assertEquals(-1, HeadlessGl.bufferElement(buffer, 0));
        cudaGraphicsUnregisterResource(resources[0]);
        assertThrows(IllegalStateException.class, () -> cudaGraphicsMapResources(1, resources, null));
    }

    @Test
    void aTextureIsReadAndWrittenAsAnArray() {
        int texture = HeadlessGl.createTexture(2, 2);
        cudaGraphicsResource[] resources = {new cudaGraphicsResource()};
        cudaGraphicsGLRegisterImage(resources[0], texture, HeadlessGl.GL_TEXTURE_2D, 0);
        cudaGraphicsMapResources(1, resources, null);
        cudaArray array = filled(new cudaArray(), it -> cudaGraphicsSubResourceGetMappedArray(it, resources[0], 0, 0));
        assertArrayEquals(new int[] {0, 1, 2, 3}, read(array, 2, 2));
        cudaMipmappedArray mipmap = new cudaMipmappedArray();
        cudaGraphicsResourceGetMappedMipmappedArray(mipmap, resources[0]);
        write(filled(new cudaArray(), it -> cudaGetMipmappedArrayLevel(it, mipmap, 0)), new int[] {0, 0, 66, 0}, 2);
        cudaGraphicsUnmapResources(1, resources, null);
        assertEquals(66, HeadlessGl.texel(texture, 0, 1));
        cudaGraphicsUnregisterResource(resources[0]);
    }

    @Test
    @SuppressWarnings("deprecation")
    void theOldFunctionsShareABuffer() {
        int buffer = HeadlessGl.createBuffer(64);
        Pointer mapped = new Pointer();
        cudaGLSetGLDevice(0);
        cudaGLRegisterBufferObject(buffer);
        cudaGLSetBufferObjectMapFlags(buffer, 0);
        cudaGLMapBufferObject(mapped, buffer);
        cudaMemset(mapped, 77, 1);
        cudaGLUnmapBufferObject(buffer);
        assertEquals(77, HeadlessGl.bufferElement(buffer, 0));
        cudaGLMapBufferObjectAsync(mapped, buffer, null);
        cudaMemsetAsync(mapped, 88, 1, null);
        cudaGLUnmapBufferObjectAsync(buffer, null);
        assertEquals(88, HeadlessGl.bufferElement(buffer, 0));
        cudaGLUnregisterBufferObject(buffer);
    }
}
