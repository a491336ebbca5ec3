package ferrule.kernels;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.Kernels;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmodule;

/** Runs all forms of a template on all samples, in one kernel. */
final class FormProgram {
    private static final int SAMPLES = OperandKind.SAMPLES;
    private static final int THREADS = 64;
    private static final int CELL_BYTES = 16;

    /** Each thread owns a cell in three state spaces, and has the temporaries %p, %t and %w. */
    private static final String PROLOGUE = String.join("\n",
            ".version 8.1",
            ".target sm_90",
            ".address_size 64",
            ".const .align 8 .s16 constants[4] = {1, -2, 300, -400};",
            ".entry forms(.param .u64 inputs, .param .u64 results, .param .u64 cells) {",
            ".shared .align 16 .b8 sharedCells[" + THREADS * CELL_BYTES + "];",
            ".local .align 16 .b8 localCell[" + CELL_BYTES + "];",
            ".reg .pred %p;",
            ".reg .b32 %t, %u, %half;",
            ".reg .b64 %w, %in, %out, %global, %shared, %local;",
            "ld.param.u64 %in, [inputs];",
            "ld.param.u64 %out, [results];",
            "ld.param.u64 %global, [cells];",
            "mov.u64 %shared, sharedCells;",
            "mov.u64 %local, localCell;",
            "mov.u32 %t, %tid.x;",
            "mad.wide.u32 %shared, %t, " + CELL_BYTES + ", %shared;",
            "and.b32 %u, %t, 16;",
            "shl.b32 %half, 0xffff, %u;",
            "mov.u32 %u, %ctaid.x;",
            "mad.lo.u32 %t, %u, " + THREADS + ", %t;",
            "mad.wide.u32 %global, %t, " + CELL_BYTES + ", %global;",
            "mad.wide.u32 %in, %t, 8, %in;",
            "mad.wide.u32 %out, %t, 8, %out;",
            "");

    private final CUdeviceptr inputs = new CUdeviceptr();
    private final CUdeviceptr cells = new CUdeviceptr();

    /** Needs a current context, which keeps the inputs until it is destroyed. */
    FormProgram() {
        long rowBytes = (long) SAMPLES * Sizeof.LONG;
        cuMemAlloc(inputs, OperandKind.values().length * Form.INPUTS.length() * rowBytes);
        for (OperandKind kind : OperandKind.values()) {
            for (int input = 0; input < Form.INPUTS.length(); input++) {
                cuMemcpyHtoD(inputs.withByteOffset(row(kind, input) * rowBytes), Pointer.to(kind.samples(input)),
                        rowBytes);
            }
        }
        cuMemAlloc(cells, SAMPLES * CELL_BYTES);
    }

    /** Writes the results of every template to the file named. */
    public static void main(String[] arguments) throws IOException {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(new CUcontext(), 0, device);
        FormProgram program = new FormProgram();
        try (DataOutputStream file =
                new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(Paths.get(arguments[0]))))) {
            for (FormTemplate template : FormTemplate.all()) {
                for (long result : program.run(template)) {
                    file.writeLong(result);
                }
            }
        }
    }

    /** Where {@link #run} puts a result. */
    static int index(int form, char result, int sample) {
        return (form * Form.RESULTS.length() + Form.RESULTS.indexOf(result)) * SAMPLES + sample;
    }

    long[] run(FormTemplate template) {
        long[] results = new long[index(template.forms.size(), 'd', 0)];
        long bytes = (long) results.length * Sizeof.LONG;
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, bytes);
        cuMemsetD8(memory, (byte) 0, bytes);
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, ptx(template.forms));
        Kernels.run(Kernels.function(module, "forms"), SAMPLES / THREADS, THREADS, inputs, memory, cells);
        cuMemcpyDtoH(Pointer.to(results), memory, bytes);
        cuModuleUnload(module);
        cuMemFree(memory);
        for (int form = 0; form < template.forms.size(); form++) {
            for (char result : Form.RESULTS.toCharArray()) {
                OperandKind kind = template.forms.get(form).operands.get(result);
                for (int i = index(form, result, 0); kind != null && i < index(form, result, SAMPLES); i++) {
                    results[i] = kind.canonical(results[i]);
                }
            }
        }
        return results;
    }

    private static int row(OperandKind kind, int input) {
        return kind.ordinal() * Form.INPUTS.length() + input;
    }

    private static String ptx(List<Form> forms) {
        StringBuilder ptx = new StringBuilder(PROLOGUE);
        for (int i = 0; i < forms.size(); i++) {
            StringBuilder stores = new StringBuilder();
            ptx.append("{\n");
            for (char letter : forms.get(i).operands.keySet()) {
                OperandKind kind = forms.get(i).operands.get(letter);
                String type = "b" + kind.registerBits();
                String register = "%" + letter;
                String carrier = kind == OperandKind.PRED ? register + "_bits" : register;
                ptx.append(String.format(".reg .%s %s; ", type, carrier));
                if (Form.INPUTS.indexOf(letter) >= 0) {
                    int offset = row(kind, Form.INPUTS.indexOf(letter)) * SAMPLES * Sizeof.LONG;
                    ptx.append(String.format("ld.global.%s %s, [%%in+%s];%n", type, carrier, offset));
                } else {
                    ptx.append(String.format("mov.%s %s, 0;%n", type, carrier));
                    if (kind == OperandKind.PRED) {
                        stores.append(String.format("selp.b16 %s, 1, 0, %s; ", carrier, register));
                    }
                    int offset = index(i, letter, 0) * Sizeof.LONG;
                    stores.append(String.format("st.global.%s [%%out+%s], %s;%n", type, offset, carrier));
                }
                if (kind == OperandKind.PRED) {
                    ptx.append(String.format(".reg .pred %s; setp.ne.b16 %1$s, %s, 0;%n", register, carrier));
                }
            }
            ptx.append(forms.get(i).instructions()).append('\n').append(stores).append("}\n");
        }
        return ptx.append("}\n").toString();
    }
}
