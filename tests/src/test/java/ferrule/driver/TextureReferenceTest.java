package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.driver.CUaddress_mode.*;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUfilter_mode.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUmodule;
import jcuda.driver.CUsurfref;
import jcuda.driver.CUtexref;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** CUDA 12's compiler dropped texture and surface references, but the driver still runs PTX that has them. */
@WithContext
@NeedsGpu("textures and surfaces")
@SuppressWarnings("deprecation")
class TextureReferenceTest {
    private static final String PTX = String.join("\n",
            ".version 7.8",
            ".target sm_52",
            ".address_size 64",
            ".global .texref image;",
            ".global .surfref canvas;",
            ".visible .entry sample(.param .u64 out) {",
            "    .reg .f32 %f<6>;",
            "    .reg .u64 %out;",
            "    ld.param.u64 %out, [out];",
            "    mov.f32 %f4, 2.5;",
            "    mov.f32 %f5, 1.5;",
            "    tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [image, {%f4, %f5}];",
            "    st.f32 [%out], %f0;",
            "    ret;",
            "}",
            ".visible .entry paint() {",
            "    .reg .b32 %x, %y, %value;",
            "    mov.b32 %x, 4;",
            "    mov.b32 %y, 0;",
            "    mov.b32 %value, 99;",
            "    sust.b.2d.b32.trap [canvas, {%x, %y}], {%value};",
            "    ret;",
            "}",
            "");

    private CUmodule module;
    private CUtexref image;

    @BeforeEach
    void load() {
        module = Kernels.load(PTX);
        image = filled(new CUtexref(), reference -> cuModuleGetTexRef(reference, module, "image"));
    }

    @Test
    void aKernelSamplesTheBoundArray() {
        CUarray array = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_FLOAT, 4, 2, 0, 0));
        Fixtures.write(array, Pointer.to(new float[] {0, 10, 20, 30, 40, 50, 60, 70}), 4, 2);

        cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT);
        cuParamSetTexRef(Kernels.function(module, "sample"), CU_PARAM_TR_DEFAULT, image);

        assertEquals(60, sample());
        assertEquals(array, filled(new CUarray(), bound -> cuTexRefGetArray(bound, image)));
    }

    @Test
    void aKernelSamplesBoundPitchedMemory() {
        float[] rows = new float[256];
        rows[128 + 2] = 77;
        CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
        shape.Width = 4;
        shape.Height = 2;
        shape.Format = CU_AD_FORMAT_FLOAT;
        shape.NumChannels = 1;

        cuTexRefSetAddress2D(image, shape, DeviceData.upload(rows), 512);

        assertEquals(77, sample());
    }

    @Test
    void linearMemoryAndMipmapsAreBound() {
        CUdeviceptr memory = DeviceData.zeros(1024);
        CUmipmappedArray mipmap = Fixtures.mipmap(Fixtures.shape(CU_AD_FORMAT_FLOAT, 8, 8, 0, 0), 2);

        assertEquals(16, longOf(offset -> cuTexRefSetAddress(offset, image, memory.withByteOffset(16), 512)));
        assertEquals(memory, filled(new CUdeviceptr(), bound -> cuTexRefGetAddress(bound, image)));
        cuTexRefSetMipmappedArray(image, mipmap, CU_TRSA_OVERRIDE_FORMAT);
        assertEquals(mipmap, filled(new CUmipmappedArray(), bound -> cuTexRefGetMipmappedArray(bound, image)));
    }

    @Test
    void everySettingReadsBack() {
        CUtexref texture = filled(new CUtexref(), JCudaDriver::cuTexRefCreate);
        Cleanup.afterTest(() -> cuTexRefDestroy(texture));
        cuTexRefSetFormat(texture, CU_AD_FORMAT_SIGNED_INT16, 2);
        cuTexRefSetAddressMode(texture, 1, CU_TR_ADDRESS_MODE_MIRROR);
        cuTexRefSetFilterMode(texture, CU_TR_FILTER_MODE_LINEAR);
        cuTexRefSetMipmapFilterMode(texture, CU_TR_FILTER_MODE_LINEAR);
        cuTexRefSetMipmapLevelBias(texture, 0.5f);
        cuTexRefSetMipmapLevelClamp(texture, 1, 3);
        cuTexRefSetMaxAnisotropy(texture, 4);
        cuTexRefSetBorderColor(texture, new float[] {1, 2, 3, 4});
        cuTexRefSetFlags(texture, CU_TRSF_NORMALIZED_COORDINATES);

        int[] channels = new int[1];
        float[] maximum = new float[1];
        assertEquals(CU_AD_FORMAT_SIGNED_INT16, intOf(format -> cuTexRefGetFormat(format, channels, texture)));
        assertEquals(2, channels[0]);
        assertEquals(CU_TR_ADDRESS_MODE_MIRROR, intOf(mode -> cuTexRefGetAddressMode(mode, texture, 1)));
        assertEquals(CU_TR_FILTER_MODE_LINEAR, intOf(mode -> cuTexRefGetFilterMode(mode, texture)));
        assertEquals(CU_TR_FILTER_MODE_LINEAR, intOf(mode -> cuTexRefGetMipmapFilterMode(mode, texture)));
        assertEquals(0.5f, filled(new float[1], bias -> cuTexRefGetMipmapLevelBias(bias, texture))[0]);
        assertEquals(1, filled(new float[1], minimum -> cuTexRefGetMipmapLevelClamp(minimum, maximum, texture))[0]);
        assertEquals(3, maximum[0]);
        assertEquals(4, intOf(anisotropy -> cuTexRefGetMaxAnisotropy(anisotropy, texture)));
        assertArrayEquals(new float[] {1, 2, 3, 4}, filled(new float[4], out -> cuTexRefGetBorderColor(out, texture)));
        assertEquals(CU_TRSF_NORMALIZED_COORDINATES, intOf(flags -> cuTexRefGetFlags(flags, texture)));
    }

    @Test
    void aKernelPaintsTheBoundSurface() {
        CUarray array = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 2, 2, 0, CUDA_ARRAY3D_SURFACE_LDST));
        Fixtures.write(array, Pointer.to(Fixtures.counting(4)), 2, 2);
        CUsurfref canvas = filled(new CUsurfref(), reference -> cuModuleGetSurfRef(reference, module, "canvas"));

        cuSurfRefSetArray(canvas, array, 0);
        Kernels.run(Kernels.function(module, "paint"), 1, 1);

        assertArrayEquals(new int[] {0, 99, 2, 3}, Fixtures.read(array, 2, 2));
        assertEquals(array, filled(new CUarray(), bound -> cuSurfRefGetArray(bound, canvas)));
    }

    private float sample() {
        CUdeviceptr out = DeviceData.zeros(Sizeof.FLOAT);
        Kernels.run(Kernels.function(module, "sample"), 1, 1, out);
        return DeviceData.floats(out, 1)[0];
    }
}
