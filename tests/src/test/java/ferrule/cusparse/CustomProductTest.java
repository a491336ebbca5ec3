package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseOrder.*;
import static jcuda.nvrtc.JNvrtc.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import jcuda.Pointer;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseSpMMOpPlan;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;

/** A product whose operators are compiled by NVRTC. */
@NeedsGpu(MathFixtures.WHY)
class CustomProductTest extends OnCusparse {
    private static final Precision P = Precision.S;
    private static final int SIZE = 8;

    @Test
    void aPlanRunsItsOperators() {
        SparseMatrix a = matrix(P, SIZE, SIZE);
        Complex[] b = P.random(random, SIZE * SIZE);
        Complex[] c = P.random(random, SIZE * SIZE);
        CUdeviceptr deviceC = P.upload(c);
        cusparseDnMatDescr matC = Descriptors.dense(P, SIZE, SIZE, deviceC, CUSPARSE_ORDER_ROW);
        long[] size = {-1};
        cusparseSpMMOpPlan plan = owned(new cusparseSpMMOpPlan(), it -> call("SpMMOp_createPlan", it, PLAIN,
                PLAIN, Descriptors.csr(new Compressed(P, a)).asConst(),
                Descriptors.dense(P, SIZE, SIZE, P.upload(b), CUSPARSE_ORDER_ROW).asConst(), matC, P.dataType, DEFAULT,
                operator("add_op", "a + b"), operator("mul_op", "3 * a * b"),
                operator("epilogue", "a + b"), size), JCusparse::cusparseSpMMOp_destroyPlan);
        Pointer buffer = allocate(size[0]);
        cusparseSpMMOp(plan, buffer);
        Matrix product = a.times(Matrix.stored(b, 0, SIZE).op('T'), SIZE).scaled(new Complex(3, 0)).op('T');
        assertHolds(P, product.plus(Matrix.stored(c, 0, SIZE)).elements(SIZE, SIZE), deviceC, "C");

        CUdeviceptr other = zeros((long) c.length * P.bytes());
        cusparseDnMatSetValues(matC, other);
        cusparseSpMMOp(plan, buffer);
        assertHolds(P, product.elements(SIZE, SIZE), other, "the plan follows its descriptors");
    }

    /** The code and its length. */
    private static Object[] operator(String name, String result) {
        int architecture = 10 * TestDevice.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + TestDevice.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        String source = "__device__ float " + name + "(float a, float b) { return " + result + "; }";
        nvrtcProgram program = owned(new nvrtcProgram(),
                it -> nvrtcCreateProgram(it, source, name, 0, null, null), JNvrtc::nvrtcDestroyProgram);
        String[] options = {"-arch=compute_" + architecture, "-rdc=true", "-dlto"};
        assertEquals(0, nvrtcCompileProgram(program, options.length, options));
        byte[] code = new byte[(int) longOf(size -> nvrtcGetLTOIRSize(program, size))];
        nvrtcGetLTOIR(program, code);
        return group(Pointer.to(code), code.length);
    }
}
