package ferrule.marshalling;

import static ferrule.marshalling.Memory.yielding;
import static ferrule.marshalling.Values.with;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.testing.HostOnly;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_ARRAY_MEMORY_REQUIREMENTS;
import jcuda.driver.CUDA_ARRAY_SPARSE_PROPERTIES;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMCPY3D_PEER;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_RESOURCE_VIEW_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUaccessPolicyWindow;
import jcuda.runtime.cudaAccessPolicyWindow;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaArrayMemoryRequirements;
import jcuda.runtime.cudaArraySparseProperties;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaIpcEventHandle;
import jcuda.runtime.cudaIpcMemHandle;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaMemcpy3DPeerParms;
import jcuda.runtime.cudaMipmappedArray;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaPos;
import jcuda.runtime.cudaResourceDesc;
import jcuda.runtime.cudaResourceViewDesc;
import jcuda.runtime.cudaStreamAttrValue;
import jcuda.runtime.cudaStream_t;
import jcuda.runtime.cudaTextureDesc;
import jcuda.runtime.cudaTextureObject;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The round trips of the runtime functions that are written in Java, and of the structs that they translate. */
@HostOnly
class RuntimeRoundTripTest {
    /** Stands for an argument that is not compared. */
    private static final long ANY = -1;
    /** Device n has the primary context CONTEXT + n. */
    private static final long CONTEXT = 0xC00;
    private static final cudaStream_t STREAM = with(new cudaStream_t(), 99);
    private static final cudaChannelFormatDesc TWO_SHORTS = new cudaChannelFormatDesc(16, 16, 0, 0, 0);
    private static final String DRIVER_SHORTS = "Format=9 NumChannels=2";

    @BeforeAll
    static void start() {
        Echo.start();
        offerDevices();
        Echo.always("cuDevicePrimaryCtxRetain", c -> yielding(c[0], CONTEXT + c[1]));
        Echo.always("cuArray3DGetDescriptor_v2", c -> write(c[0], new CUDA_ARRAY3D_DESCRIPTOR(),
                "Width=100 Height=200 Depth=300 Flags=2 " + DRIVER_SHORTS));
    }

    /** Lets the runtime find a context. */
    static void offerDevices() {
        Echo.always("cuDeviceGetCount", c -> {
            Memory.put(c[0], 4, 8);
            return 0;
        });
    }

    @Test
    void devices() throws Exception {
        passes("cuCtxSetCurrent", () -> cudaSetDevice(3), CONTEXT + 3);
        passes("cuDevicePrimaryCtxSetFlags_v2", () -> cudaSetDeviceFlags(2), 3, 2);
        passes("cuDevicePrimaryCtxSetFlags_v2", () -> cudaInitDevice(5, 4, 1), 5, 4);
        passes("cuCtxEnablePeerAccess", () -> cudaDeviceEnablePeerAccess(6, 7), CONTEXT + 6, 7);
        passes("cuCtxDisablePeerAccess", () -> cudaDeviceDisablePeerAccess(6), CONTEXT + 6);
        passes("cuDeviceGetTexture1DLinearMaxWidth",
                () -> cudaDeviceGetTexture1DLinearMaxWidth(new long[1], TWO_SHORTS, 5), ANY, 9, 2, 5);
    }

    @Test
    void eachPropertyHasAnAttributeOfItsOwn() throws Exception {
        Echo.always("cuDeviceGetAttribute", c -> {
            Memory.put(c[0], 4, 1000 * c[2] + c[1]);
            return 0;
        });
        cudaDeviceProp properties = new cudaDeviceProp();
        Echo.expect("cuDeviceTotalMem_v2", c -> yielding(c[0], 0xF0000000L),
                () -> cudaGetDeviceProperties(properties, 7));
        assertHas(properties, "totalGlobalMem=4026531840 warpSize=7010 maxGridSize=[7005, 7006, 7007]");
        List<String> values = Arrays.stream(properties.toString().replaceAll("name=.*?totalGlobalMem=\\d+,", "")
                .replaceAll("\\w+=", "").split("\\D+")).filter(it -> !it.isEmpty()).collect(Collectors.toList());
        assertEquals(values.size(), values.stream().filter(it -> it.matches("7\\d{3}")).distinct().count(),
                properties.toString());
    }

    @Test
    void linearCopiesAndFills() throws Exception {
        passes("cuMemcpyHtoD_v2", () -> cudaMemcpy(at(1), at(2), 3, cudaMemcpyHostToDevice), 1, 2, 3);
        passes("cuMemcpyDtoH_v2", () -> cudaMemcpy(at(1), at(2), 3, cudaMemcpyDeviceToHost), 1, 2, 3);
        passes("cuMemcpyDtoD_v2", () -> cudaMemcpy(at(1), at(2), 3, cudaMemcpyDeviceToDevice), 1, 2, 3);
        passes("cuMemcpy", () -> cudaMemcpy(at(1), at(2), 3, cudaMemcpyDefault), 1, 2, 3);
        String[] byKind = {"cuMemcpyAsync", "cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2", "cuMemcpyDtoDAsync_v2"};
        for (int kind : new int[] {0, 1, 2, 3}) {
            passes(byKind[kind], () -> cudaMemcpyAsync(at(1), at(2), 3, kind, STREAM), 1, 2, 3, 99);
        }
        passes("cuMemcpyPeer", () -> cudaMemcpyPeer(at(1), 2, at(3), 4, 5), 1, CONTEXT + 2, 3, CONTEXT + 4, 5);
        passes("cuMemcpyPeerAsync", () -> cudaMemcpyPeerAsync(at(1), 2, at(3), 4, 5, STREAM),
                1, CONTEXT + 2, 3, CONTEXT + 4, 5, 99);
        passes("cuMemsetD2D8_v2", () -> cudaMemset3D(pitched(1, 20, 3), 4, new cudaExtent(5, 3, 7)), 1, 20, 4, 5, 21);
        passes("cuMemsetD2D8Async", () -> cudaMemset3DAsync(pitched(1, 20, 3), 4, new cudaExtent(5, 2, 7), STREAM),
                1, 20, 4, 5, 2, 99);
        cudaPitchedPtr volume = new cudaPitchedPtr();
        Echo.expect("cuMemAllocPitch_v2", c -> yielding(c[0], 0x100 * c[2]) + yielding(c[1], c[3]),
                () -> cudaMalloc3D(volume, new cudaExtent(2, 3, 4)));
        assertHas(volume, "ptr=512 pitch=12 xsize=2 ysize=3");
    }

    @Test
    @SuppressWarnings("deprecation")
    void rectangles() throws Exception {
        String blocking = "cuMemcpy2DUnaligned_v2";
        String queued = "cuMemcpy2DAsync_v2";
        Class<?> type = CUDA_MEMCPY2D.class;
        String size = " WidthInBytes=5 Height=6";
        String linear = "dstMemoryType=2 dstDevice=1 dstPitch=20 srcMemoryType=1 srcHost=3 srcPitch=40" + size;
        describes(blocking, 0, type, linear, () -> cudaMemcpy2D(at(1), 20, at(3), 40, 5, 6, 1));
        describes(queued, 0, type, linear, () -> cudaMemcpy2DAsync(at(1), 20, at(3), 40, 5, 6, 1, STREAM), ANY, 99);
        String in = "dstArray=1 dstXInBytes=2 dstY=3 srcMemoryType=4 srcDevice=4 srcPitch=70" + size;
        describes(blocking, 0, type, in, () -> cudaMemcpy2DToArray(array(1), 2, 3, at(4), 70, 5, 6, 4));
        describes(queued, 0, type, in, () -> cudaMemcpy2DToArrayAsync(array(1), 2, 3, at(4), 70, 5, 6, 4, STREAM),
                ANY, 99);
        String out = "dstHost=1 dstPitch=20 srcArray=3 srcXInBytes=4 srcY=7" + size;
        describes(blocking, 0, type, out, () -> cudaMemcpy2DFromArray(at(1), 20, array(3), 4, 7, 5, 6, 2));
        describes(queued, 0, type, out, () -> cudaMemcpy2DFromArrayAsync(at(1), 20, array(3), 4, 7, 5, 6, 2, STREAM),
                ANY, 99);
        describes(blocking, 0, type, "dstArray=1 dstXInBytes=2 dstY=3 srcArray=4 srcXInBytes=7 srcY=8" + size,
                () -> cudaMemcpy2DArrayToArray(array(1), 2, 3, array(4), 7, 8, 5, 6, 3));
        String run = "dstArray=1 dstXInBytes=2 dstY=3 srcHost=4 WidthInBytes=5 Height=1";
        describes(blocking, 0, type, run, () -> cudaMemcpyToArray(array(1), 2, 3, at(4), 5, 1));
        describes(queued, 0, type, run, () -> cudaMemcpyToArrayAsync(array(1), 2, 3, at(4), 5, 1, STREAM), ANY, 99);
        String rows = "dstHost=1 srcArray=2 srcY=3 WidthInBytes=400 Height=4";
        describes(blocking, 0, type, rows, () -> cudaMemcpyFromArray(at(1), array(2), 0, 3, 1600, 2));
        describes(queued, 0, type, rows, () -> cudaMemcpyFromArrayAsync(at(1), array(2), 0, 3, 1600, 2, STREAM),
                ANY, 99);
    }

    @Test
    void boxes() throws Exception {
        cudaMemcpy3DParms p = new cudaMemcpy3DParms();
        p.srcPtr = pitched(1, 200, 30);
        p.srcPos = new cudaPos(4, 5, 6);
        p.dstArray = array(7);
        p.dstPos = new cudaPos(8, 9, 10);
        p.extent = new cudaExtent(11, 12, 13);
        p.kind = cudaMemcpyDeviceToDevice;
        String box = "srcDevice=1 srcPitch=200 srcHeight=30 srcXInBytes=16 srcY=5 srcZ=6 dstArray=7 dstXInBytes=32"
                + " dstY=9 dstZ=10 WidthInBytes=44 Height=12 Depth=13";
        describes("cuMemcpy3D_v2", 0, CUDA_MEMCPY3D.class, box, () -> cudaMemcpy3D(p));
        describes("cuMemcpy3DAsync_v2", 0, CUDA_MEMCPY3D.class, box, () -> cudaMemcpy3DAsync(p, STREAM), ANY, 99);
        cudaMemcpy3DPeerParms q = new cudaMemcpy3DPeerParms();
        q.srcArray = array(1);
        q.srcPos = p.srcPos;
        q.dstPtr = pitched(7, 200, 30);
        q.dstPos = p.dstPos;
        q.extent = p.extent;
        q.srcDevice = 2;
        q.dstDevice = 3;
        String peer = "srcArray=1 srcXInBytes=16 srcY=5 srcZ=6 srcContext=3074 dstDevice=7 dstPitch=200 dstHeight=30"
                + " dstXInBytes=32 dstY=9 dstZ=10 dstContext=3075 WidthInBytes=44 Height=12 Depth=13";
        describes("cuMemcpy3DPeer", 0, CUDA_MEMCPY3D_PEER.class, peer, () -> cudaMemcpy3DPeer(q));
        describes("cuMemcpy3DPeerAsync", 0, CUDA_MEMCPY3D_PEER.class, peer, () -> cudaMemcpy3DPeerAsync(q, STREAM),
                ANY, 99);
    }

    @Test
    void arrays() throws Exception {
        Class<?> type = CUDA_ARRAY3D_DESCRIPTOR.class;
        cudaExtent extent = new cudaExtent(3, 4, 5);
        String shape = "Width=3 Height=4 Flags=6 " + DRIVER_SHORTS;
        describes("cuArray3DCreate_v2", 1, type, shape + " Depth=0",
                () -> cudaMallocArray(new cudaArray(), TWO_SHORTS, 3, 4, 6));
        describes("cuArray3DCreate_v2", 1, type, shape + " Depth=5",
                () -> cudaMalloc3DArray(new cudaArray(), TWO_SHORTS, extent, 6));
        describes("cuMipmappedArrayCreate", 1, type, shape + " Depth=5",
                () -> cudaMallocMipmappedArray(new cudaMipmappedArray(), TWO_SHORTS, extent, 7, 6), ANY, ANY, 7);
        cudaChannelFormatDesc format = new cudaChannelFormatDesc();
        cudaArrayGetInfo(format, extent, null, array(1));
        assertHas(format, "x=16 y=16 z=0 w=0 f=0");
        assertHas(extent, "width=100 height=200 depth=300");
        cudaArrayMemoryRequirements needs = new cudaArrayMemoryRequirements();
        Echo.expect("cuArrayGetMemoryRequirements",
                c -> write(c[0], new CUDA_ARRAY_MEMORY_REQUIREMENTS(), "size=" + c[1] + " alignment=" + c[2]),
                () -> cudaArrayGetMemoryRequirements(needs, array(5), 6));
        assertHas(needs, "size=5 alignment=6");
        cudaArraySparseProperties sparse = new cudaArraySparseProperties();
        CUDA_ARRAY_SPARSE_PROPERTIES answer = new CUDA_ARRAY_SPARSE_PROPERTIES();
        set(answer.tileExtent, "width=1 height=2 depth=3");
        Echo.expect("cuArrayGetSparseProperties", c -> write(c[0], answer, "miptailFirstLevel=4 miptailSize=5 flags=6"),
                () -> cudaArrayGetSparseProperties(sparse, array(5)));
        assertHas(sparse.tileExtent, "width=1 height=2 depth=3");
        assertHas(sparse, "miptailFirstLevel=4 miptailSize=5 flags=6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"resType=0 array_array=1", "resType=1 mipmap_mipmap=1",
        "resType=2 linear_devPtr=1 linear_sizeInBytes=2",
        "resType=3 pitch2D_devPtr=1 pitch2D_width=2 pitch2D_height=3 pitch2D_pitchInBytes=4"})
    void texturesComeBackAsTheyWereCreated(String memory) throws Exception {
        cudaResourceDesc resource = set(new cudaResourceDesc(), memory);
        resource.linear_desc = resource.resType == 2 ? TWO_SHORTS : resource.linear_desc;
        resource.pitch2D_desc = resource.resType == 3 ? TWO_SHORTS : resource.pitch2D_desc;
        String filters = "filterMode=1 maxAnisotropy=2 mipmapFilterMode=3 mipmapLevelBias=4.0 minMipmapLevelClamp=5.0"
                + " maxMipmapLevelClamp=6.0";
        cudaTextureDesc sampling = set(new cudaTextureDesc(), filters + " readMode=1 sRGB=1 seamlessCubemap=1");
        sampling.addressMode = new int[] {7, 8, 9};
        sampling.borderColor = new float[] {10, 11, 12, 13};
        String levels = "format=1 width=2 height=3 depth=4 firstMipmapLevel=5 lastMipmapLevel=6 firstLayer=7"
                + " lastLayer=8";
        cudaResourceViewDesc view = set(new cudaResourceViewDesc(), levels);
        cudaTextureObject texture = new cudaTextureObject();
        Echo.expect("cuTexObjectCreate", c -> {
            assertHas(keep("cuTexObjectGetResourceDesc", c[1], CUDA_RESOURCE_DESC.class),
                    memory.replace("_array", "_hArray").replace("_mipmap", "_hMipmappedArray"));
            assertHas(keep("cuTexObjectGetTextureDesc", c[2], CUDA_TEXTURE_DESC.class), filters + " flags=80");
            assertHas(keep("cuTexObjectGetResourceViewDesc", c[3], CUDA_RESOURCE_VIEW_DESC.class), levels);
            return yielding(c[0], 77);
        }, () -> cudaCreateTextureObject(texture, resource, sampling, view));
        assertEquals(77, Handles.value(texture));
        cudaResourceDesc foundResource = new cudaResourceDesc();
        cudaTextureDesc foundSampling = new cudaTextureDesc();
        cudaResourceViewDesc foundView = new cudaResourceViewDesc();
        cudaGetTextureObjectResourceDesc(foundResource, texture);
        cudaGetTextureObjectTextureDesc(foundSampling, texture);
        cudaGetTextureObjectResourceViewDesc(foundView, texture);
        assertEquals("" + resource + sampling + view, "" + foundResource + foundSampling + foundView);
    }

    @Test
    void streamAttributesAndSharedHandles() throws Exception {
        cudaStreamAttrValue value = new cudaStreamAttrValue();
        value.accessPolicyWindow = new cudaAccessPolicyWindow(at(1), 2, 3, 4, 5);
        Object[] window = new Object[1];
        Echo.expect("cuStreamSetAttribute", c -> {
            window[0] = read(c[2], CUaccessPolicyWindow.class);
            return c[0] == 99 ? 0 : 1;
        }, () -> cudaStreamSetAttribute(STREAM, 1, value));
        cudaStreamAttrValue found = new cudaStreamAttrValue();
        Echo.expect("cuStreamGetAttribute", c -> write(c[2], window[0], "hitProp=4"),
                () -> cudaStreamGetAttribute(STREAM, 1, found));
        assertHas(found.accessPolicyWindow, "base_ptr=1 num_bytes=2 hitRatio=3.0 hitProp=4 missProp=5");
        passes("cuStreamAddCallback", () -> cudaStreamAddCallback(STREAM, (a, b, c) -> fail(), null, 7),
                99, ANY, ANY, 7);
        passes("cuLaunchHostFunc", () -> cudaLaunchHostFunc(STREAM, data -> fail(), null), 99);

        cudaIpcMemHandle shared = new cudaIpcMemHandle();
        Pointer opened = new Pointer();
        Echo.expect("cuIpcGetMemHandle", c -> yielding(c[0] + 56, c[1]), () -> cudaIpcGetMemHandle(shared, at(40)));
        Echo.expect("cuIpcOpenMemHandle_v2", c -> yielding(c[0], Memory.get(c[1] + 56, 4) + c[2]),
                () -> cudaIpcOpenMemHandle(opened, shared, 2));
        assertEquals(42, Handles.value(opened));
        cudaIpcEventHandle sharedEvent = new cudaIpcEventHandle();
        cudaEvent_t event = with(new cudaEvent_t(), 40);
        Echo.expect("cuIpcGetEventHandle", c -> yielding(c[0] + 56, c[1]),
                () -> cudaIpcGetEventHandle(sharedEvent, event));
        Echo.expect("cuIpcOpenEventHandle", c -> yielding(c[0], Memory.get(c[1] + 56, 4) + 1),
                () -> cudaIpcOpenEventHandle(event, sharedEvent));
        assertEquals(41, Handles.value(event));
    }

    private static void passes(String export, Callable<Integer> call, long... expected) throws Exception {
        describes(export, 0, null, null, call, expected);
    }

    /** The export gets the expected leading arguments, and at {@code index} a struct with these fields. */
    private static void describes(String export, int index, Class<?> struct, String fields, Callable<Integer> call,
            long... expected) throws Exception {
        assertEquals(0, Echo.expect(export, c -> {
            for (int i = 0; i < expected.length; i++) {
                assertTrue(expected[i] == ANY || expected[i] == c[i], Arrays.toString(c));
            }
            if (struct != null) {
                assertHas(read(c[index], struct), fields);
            }
            return 0;
        }, call));
    }

    /** Reads a struct, and makes {@code getter} answer with it from now on. */
    private static Object keep(String getter, long address, Class<?> type) throws Exception {
        Object struct = read(address, type);
        Echo.always(getter, c -> write(c[0], struct, ""));
        return struct;
    }

    private static Object read(long address, Class<?> type) throws Exception {
        try (Frame frame = Frame.open("test")) {
            return Structs.read(frame, address, type, 0);
        }
    }

    private static long write(long address, Object struct, String fields) throws Exception {
        try (Frame frame = Frame.open("test")) {
            int size = Structs.size(struct.getClass());
            long at = frame.allocate(size);
            Structs.write(frame, at, set(struct, fields), 0);
            NativeMemory.copy(address, at, size);
        }
        return 0;
    }

    private static Map<String, String> parse(String fields) {
        Map<String, String> values = new TreeMap<>();
        for (Matcher field = Pattern.compile("(\\w+)=(\\[.*?]|\\S+)").matcher(fields); field.find();) {
            values.put(field.group(1), field.group(2));
        }
        return values;
    }

    private static <T> T set(T struct, String fields) throws ReflectiveOperationException {
        for (Map.Entry<String, String> entry : parse(fields).entrySet()) {
            Field field = struct.getClass().getField(entry.getKey());
            int value = (int) Float.parseFloat(entry.getValue());
            if (field.getType().isPrimitive()) {
                field.setInt(struct, value);
            } else {
                with((NativePointerObject) field.get(struct), value);
            }
        }
        return struct;
    }

    private static void assertHas(Object struct, String fields) throws ReflectiveOperationException {
        for (Map.Entry<String, String> entry : parse(fields).entrySet()) {
            Object value = struct.getClass().getField(entry.getKey()).get(struct);
            String text = value instanceof NativePointerObject ? "" + Handles.value((NativePointerObject) value)
                    : value instanceof int[] ? Arrays.toString((int[]) value) : value.toString();
            assertEquals(entry.getValue(), text, entry.getKey());
        }
    }

    private static Pointer at(long address) {
        return with(new Pointer(), address);
    }

    private static cudaArray array(long value) {
        return with(new cudaArray(), value);
    }

    private static cudaPitchedPtr pitched(long address, long pitch, long rows) {
        cudaPitchedPtr memory = new cudaPitchedPtr();
        memory.ptr = at(address);
        memory.pitch = pitch;
        memory.ysize = rows;
        return memory;
    }
}
