package ferrule.marshalling;

import static ferrule.marshalling.Memory.yielding;
import static ferrule.marshalling.Values.with;
import static jcuda.driver.CUjit_option.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.core.Texts;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY3DCodec;
import ferrule.internal.driver.graphs.codecs.CUDA_GRAPH_INSTANTIATE_PARAMSCodec;
import ferrule.internal.driver.graphs.codecs.CUgraphExecUpdateResultInfoCodec;
import ferrule.internal.lifetime.Handles;
import ferrule.testing.HostOnly;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphEdgeData;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUjitInputType;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUlibraryHostUniversalFunctionAndDataTable;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUmodule;
import jcuda.driver.CUpointer_attribute;
import jcuda.driver.CUstream;
import jcuda.driver.JITOptions;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The round trips of the functions whose Java parameters are not C's. */
@HostOnly
class IrregularRoundTripTest {
    /** Those that have C's parameters, but contents that the generic test cannot make up. */
    static final List<String> COVERED = Arrays.asList("cuModuleLoadFatBinary", "cuPointerGetAttributes");

    private static final String PTX = ".version 7.0";
    private static final byte[] PTX_BYTES = PTX.getBytes(StandardCharsets.US_ASCII);

    @BeforeAll
    static void start() {
        Echo.start();
    }

    /** The address of an option's value. */
    private static long option(long count, long keys, long values, int key) {
        for (int i = 0; i < count; i++) {
            if (Memory.get(keys + 4L * i, 4) == key) {
                return values + (long) i * Abi.WORD;
            }
        }
        throw new AssertionError("option " + key + " was not passed");
    }

    private static JITOptions options() {
        JITOptions options = new JITOptions();
        options.putInt(CU_JIT_MAX_REGISTERS, 37);
        options.put(CU_JIT_WALL_TIME);
        options.putBytes(CU_JIT_INFO_LOG_BUFFER, new byte[100]);
        options.putInt(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 90);
        return options;
    }

    private static void answerOptions(long count, long keys, long values) {
        assertEquals(37, Memory.word(option(count, keys, values, CU_JIT_MAX_REGISTERS), 0));
        assertEquals(90, Memory.word(option(count, keys, values, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES), 0));
        Memory.putText(Memory.word(option(count, keys, values, CU_JIT_INFO_LOG_BUFFER), 0), "fine");
        yielding(option(count, keys, values, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES), 4);
        Memory.put(option(count, keys, values, CU_JIT_WALL_TIME), 4, Float.floatToIntBits(1.5f));
    }

    private static void assertAnswered(JITOptions options) {
        assertEquals("fine", options.getString(CU_JIT_INFO_LOG_BUFFER));
        assertEquals(4, options.getInt(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES));
        assertEquals(1.5f, options.getFloat(CU_JIT_WALL_TIME));
    }

    private static void loads(String export, CUmodule module, Callable<Integer> call) throws Exception {
        Echo.expect(export, c -> {
            assertEquals(PTX, Strings.read(c[1]));
            return yielding(c[0], 0x7110);
        }, call);
        assertEquals(0x7110, Handles.value(module));
        with(module, 0);
    }

    @Test
    void modules(@TempDir Path folder) throws Exception {
        CUmodule module = new CUmodule();
        String file = Files.write(folder.resolve("a b.ptx"), PTX_BYTES).toString();
        loads("cuModuleLoadDataEx", module, () -> cuModuleLoad(module, file));
        loads("cuModuleLoadDataEx", module, () -> cuModuleLoadData(module, PTX));
        loads("cuModuleLoadDataEx", module, () -> cuModuleLoadData(module, PTX_BYTES));
        loads("cuModuleLoadDataEx", module, () -> cuModuleLoadDataEx(module, PTX, 0, null, null));
        loads("cuModuleLoadFatBinary", module, () -> cuModuleLoadFatBinary(module, PTX_BYTES));
    }

    /** The driver asks what memory lies at the bare host pointer, and only the box of an array is staged. */
    @Test
    void aBoxInAnArrayArrivesAsAPointerToItsFirstByte() throws Exception {
        byte[] array = new byte[1000];
        array[(2 * 10 + 3) * 20 + 4] = 42;
        CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
        copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
        copy.srcHost = Pointer.to(array);
        copy.srcXInBytes = 4;
        copy.srcY = 3;
        copy.srcZ = 2;
        copy.srcPitch = 20;
        copy.srcHeight = 10;
        copy.WidthInBytes = 1;
        copy.Height = 1;
        copy.Depth = 1;
        Echo.expect("cuMemcpy3D_v2", c -> {
            assertEquals(0, Memory.word(c[0] + CUDA_MEMCPY3DCodec.AT_srcXInBytes, 0)
                    | Memory.word(c[0] + CUDA_MEMCPY3DCodec.AT_srcY, 0)
                    | Memory.word(c[0] + CUDA_MEMCPY3DCodec.AT_srcZ, 0));
            assertEquals(42, Memory.get(Memory.word(c[0] + CUDA_MEMCPY3DCodec.AT_srcHost, 0), 1));
            return 0;
        }, () -> cuMemcpy3D(copy));
    }

    @Test
    void jitOptionsInBothForms() throws Exception {
        Echo.Body body = c -> {
            assertEquals(PTX, Strings.read(c[1]));
            answerOptions(c[2], c[3], c[4]);
            return 0;
        };
        JITOptions options = options();
        Echo.expect("cuModuleLoadDataEx", body,
                () -> cuModuleLoadDataJIT(new CUmodule(), Pointer.to(PTX_BYTES), options));
        assertAnswered(options);

        byte[] log = new byte[100];
        int[] size = {90};
        float[] time = {0};
        int[] keys = {CU_JIT_MAX_REGISTERS, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
            CU_JIT_WALL_TIME};
        Pointer values = Pointer.to(new Pointer().withByteOffset(37), Pointer.to(log), Pointer.to(size),
                Pointer.to(time));
        Echo.expect("cuModuleLoadDataEx", body,
                () -> cuModuleLoadDataEx(new CUmodule(), Pointer.to(PTX_BYTES), 4, keys, values));
        assertEquals("fine 4 1.5", Texts.ofCString(log) + " " + size[0] + " " + time[0]);
    }

    @Test
    void linkOptionsOutliveTheirCall(@TempDir Path folder) throws Exception {
        JITOptions options = options();
        CUlinkState state = new CUlinkState();
        List<long[]> kept = new ArrayList<>();
        Echo.expect("cuLinkCreate_v2", c -> kept.add(c) ? yielding(c[3], 0x5150)
                : 1, () -> cuLinkCreate(options, state));
        String file = Files.write(folder.resolve("k.ptx"), PTX_BYTES).toString();
        int ptx = CUjitInputType.CU_JIT_INPUT_PTX;
        Echo.Body added = c -> {
            assertArrayEquals(new long[] {0x5150, ptx, PTX.length() + 1}, new long[] {c[0], c[1], c[3]});
            assertEquals(PTX + file, Strings.read(c[2]) + Strings.read(c[4]));
            return 0;
        };
        Echo.expect("cuLinkAddData_v2", added, () -> cuLinkAddFile(state, ptx, file, null));
        Echo.expect("cuLinkAddData_v2", c -> {
            answerOptions(kept.get(0)[0], kept.get(0)[1], kept.get(0)[2]);
            return added.run(c);
        }, () -> cuLinkAddData(state, ptx, Pointer.to(PTX_BYTES), PTX_BYTES.length, file, null));
        assertAnswered(options);
    }

    @Test
    void libraries(@TempDir Path folder) throws Exception {
        CUlibrary library = new CUlibrary();
        JITOptions options = options();
        Pointer functions = with(new Pointer(), 0x1110);
        Echo.expect("cuLibraryLoadData", c -> {
            assertEquals(PTX, Strings.read(c[1]));
            answerOptions(c[4], c[2], c[3]);
            assertArrayEquals(new long[] {1, 0, 0x1110},
                    new long[] {c[7], Memory.get(c[5], 4), Memory.word(Memory.word(c[6], 0), 0)});
            return yielding(c[0], 0x6160);
        }, () -> cuLibraryLoadData(library, Pointer.to(PTX_BYTES), options,
                new CUlibraryHostUniversalFunctionAndDataTable(functions, 8, null, 0)));
        assertEquals(0x6160, Handles.value(library));
        assertAnswered(options);

        String file = Files.write(folder.resolve("k.ptx"), PTX_BYTES).toString();
        Echo.expect("cuLibraryLoadData", c -> PTX.equals(Strings.read(c[1])) && c[7] == 0 ? yielding(c[0], 0x6170) : 1,
                () -> cuLibraryLoadFromFile(library, file, null));
        assertEquals(0x6170, Handles.value(library));
    }

    @Test
    void graphVariants() throws Exception {
        CUgraphNode node = new CUgraphNode();
        CUgraph graph = with(new CUgraph(), 0x220);
        byte[] log = new byte[80];
        assertEquals(1, Echo.expect("cuGraphInstantiateWithParams", c -> {
            assertEquals(0x220, c[1]);
            Memory.put(c[2] + CUDA_GRAPH_INSTANTIATE_PARAMSCodec.AT_result_out, 4, 2);
            return yielding(c[2] + CUDA_GRAPH_INSTANTIATE_PARAMSCodec.AT_hErrNode_out, 0x330) + 1;
        }, () -> cuGraphInstantiate(new CUgraphExec(), graph, node, log, log.length)));
        assertEquals(0x330, Handles.value(node));
        assertEquals("CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE", Texts.ofCString(log));

        int[] result = new int[1];
        assertEquals(910, Echo.expect("cuGraphExecUpdate_v2", c -> {
            assertArrayEquals(new long[] {0x110, 0x220}, Arrays.copyOf(c, 2));
            Memory.put(c[2], 4, 3);
            return yielding(c[2] + CUgraphExecUpdateResultInfoCodec.AT_errorNode, 0x440) + 910;
        }, () -> cuGraphExecUpdate(with(new CUgraphExec(), 0x110), graph, node, result)));
        assertArrayEquals(new long[] {3, 0x440}, new long[] {result[0], Handles.value(node)});
    }

    @Test
    void captureInfoCopiesTheDriversArrays() throws Exception {
        int[] status = new int[1];
        long[] id = new long[1];
        CUgraph graph = new CUgraph();
        CUgraphNode[][] nodes = new CUgraphNode[1][];
        CUgraphEdgeData[][] edges = new CUgraphEdgeData[1][];
        try (Frame frame = Frame.open("test")) {
            long nodesAt = frame.allocate(16);
            long edgesAt = frame.allocate(16);
            yielding(nodesAt + Abi.WORD, 0x550);
            frame.putByte(edgesAt + 8, (byte) 2);
            Echo.expect("cuStreamGetCaptureInfo_v3", c -> {
                assertEquals(0x990, c[0]);
                Memory.put(c[1], 4, 1);
                Memory.put(c[2], 8, 1L << 40);
                return yielding(c[3], 0x660) + yielding(c[4], nodesAt) + yielding(c[5], edgesAt) + yielding(c[6], 2);
            }, () -> cuStreamGetCaptureInfo(with(new CUstream(), 0x990), status, id, graph, nodes, edges));
        }
        assertArrayEquals(new long[] {1, 1L << 40, 0x660, 2, 0x550, 2}, new long[] {
            status[0], id[0], Handles.value(graph), nodes[0].length, Handles.value(nodes[0][1]),
            edges[0][1].from_port});
    }

    @Test
    void pointerAttributesGoToEachElement() throws Exception {
        int[] type = new int[1];
        CUdeviceptr start = new CUdeviceptr();
        int[] attributes = {
            CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR};
        Echo.expect("cuPointerGetAttributes", c -> {
            assertArrayEquals(new long[] {2, attributes[1], 0x7770}, new long[] {c[0], Memory.get(c[1] + 4, 4), c[3]});
            Memory.put(Memory.word(c[2], 0), 4, 2);
            return yielding(Memory.word(c[2], 1), 0x7700);
        }, () -> cuPointerGetAttributes(2, attributes, Pointer.to(Pointer.to(type), Pointer.to(start)),
                with(new CUdeviceptr(), 0x7770)));
        assertArrayEquals(new long[] {2, 0x7700}, new long[] {type[0], Handles.value(start)});
    }

    @Test
    void kernelArgumentsInBothForms() throws Exception {
        CUfunction kernel = with(new CUfunction(), 0x880);
        Pointer arguments = Pointer.to(Pointer.to(new int[] {-7}),
                Pointer.to(with(new CUdeviceptr(), 0x1000).withByteOffset(8)),
                Pointer.to(new double[] {0, 2.5}).withByteOffset(8), Pointer.to(new short[] {0x1234}));
        Echo.expect("cuLaunchKernel", c -> {
            assertEquals(-7, (int) Memory.get(Memory.word(c[9], 0), 4));
            assertEquals(0x1008, Memory.get(Memory.word(c[9], 1), 8));
            assertEquals(Values.inC(2.5), Memory.get(Memory.word(c[9], 2), 8));
            assertEquals(0x1234, Memory.get(Memory.word(c[9], 3), 2));
            return 0;
        }, () -> cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, arguments, null));

        Pointer extra = Pointer.to(CU_LAUNCH_PARAM_BUFFER_SIZE, Pointer.to(new int[] {3}),
                CU_LAUNCH_PARAM_BUFFER_POINTER, Pointer.to(new byte[] {4, 5, 6}), CU_LAUNCH_PARAM_END);
        Echo.expect("cuLaunchKernel", c -> {
            assertArrayEquals(new long[] {0, 1, 2, 3, 0}, new long[] {
                c[9], Memory.word(c[10], 0), Memory.word(c[10], 2), Memory.word(Memory.word(c[10], 3), 0),
                Memory.word(c[10], 4)});
            assertArrayEquals(new byte[] {4, 5, 6}, NativeMemory.bytesAt(Memory.word(c[10], 1), 3));
            return 0;
        }, () -> cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, null, extra));
    }

    @Test
    void nvrtcOutputs() throws Exception {
        nvrtcProgram program = with(new nvrtcProgram(), 0xAB0);
        String[] text = new String[1];
        byte[] bytes = new byte[4];
        outputs("nvrtcGetPTX", () -> JNvrtc.nvrtcGetPTX(program, text) + text[0]);
        outputs("nvrtcGetProgramLog", () -> JNvrtc.nvrtcGetProgramLog(program, text) + text[0]);
        outputs("nvrtcGetCUBIN", () -> JNvrtc.nvrtcGetCUBIN(program, bytes) + Texts.ofCString(bytes));
        outputs("nvrtcGetLTOIR", () -> JNvrtc.nvrtcGetLTOIR(program, bytes) + Texts.ofCString(bytes));
        outputs("nvrtcGetOptiXIR", () -> JNvrtc.nvrtcGetOptiXIR(program, bytes) + Texts.ofCString(bytes));
        outputs("nvrtcGetLTOIR", () -> JNvrtc.nvrtcGetNVVM(program, bytes) + Texts.ofCString(bytes));
    }

    private static void outputs(String export, Callable<String> call) throws Exception {
        String content = export.substring(export.length() - 4, export.length() - 1);
        Echo.always(export + "Size", c -> yielding(c[1], 4));
        assertEquals(0 + content, Echo.expect(export, c -> {
            assertEquals(0xAB0, c[0]);
            Memory.putText(c[1], content);
            return 0;
        }, call));
    }

    @Test
    void aStatusNewerThanFerruleGetsItsNameFromTheDriver() throws Exception {
        try (Frame frame = Frame.open("test")) {
            Echo.always("cuGetErrorName", c -> yielding(c[1], Strings.lower(frame, "CUDA_ERROR_FROM_THE_FUTURE", "")));
            setExceptionsEnabled(true);
            CudaException thrown = Echo.expect("cuCtxSynchronize", c -> 4321,
                    () -> assertThrows(CudaException.class, () -> cuCtxSynchronize()));
            assertEquals(4321, thrown.getCode());
            assertTrue(thrown.getMessage().startsWith("CUDA_ERROR_FROM_THE_FUTURE in cuCtxSynchronize"),
                    thrown.getMessage());
        } finally {
            setExceptionsEnabled(false);
            Echo.always("cuGetErrorName", c -> 1);
        }
    }

    @Test
    void aSizeBeyond32BitsIsPassedOrRefusedButNeverCut() throws Exception {
        long size = 5L << 30;
        if (Abi.WORD == 8) {
            assertEquals(0, Echo.expect("cuMemAlloc_v2", c -> c[1] == size ? 0
                    : 1, () -> cuMemAlloc(new CUdeviceptr(), size)));
        } else {
            String message = assertThrows(IllegalArgumentException.class, () -> cuMemAlloc(new CUdeviceptr(), size))
                    .getMessage();
            assertTrue(message.startsWith("cuMemAlloc: bytesize is " + size), message);
        }
    }
}
