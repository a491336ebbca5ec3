package ferrule.kernels;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every modelled form of every instruction, on edge and random operands. */
@WithContext
class InstructionFormTest {
    private static final List<FormTemplate> TEMPLATES = FormTemplate.all();
    private static final Map<FormTemplate, long[]> RESULTS = new HashMap<>();
    private static final int EXAMPLES_PER_FORM = 3;

    private final List<String> problems = new ArrayList<>();

    @BeforeEach
    void runFormsOnce() {
        if (RESULTS.size() < TEMPLATES.size()) {
            FormProgram program = new FormProgram();
            TEMPLATES.forEach(template -> RESULTS.put(template, program.run(template)));
        }
    }

    @Test
    void exactFormsGiveWhatAGpuGave() {
        for (FormTemplate template : TEMPLATES) {
            String checksum = checksum(RESULTS.get(template));
            if (!template.isApproximate() && !checksum.equals(template.expectation)) {
                problems.add(checksum + " " + template.text);
            }
        }
        assertNoProblems("These templates gave another checksum, shown first:");
    }

    @Test
    void approximateFormsAreCloseToTheirFunction() {
        for (FormTemplate template : TEMPLATES) {
            long[] results = RESULTS.get(template);
            for (int i = 0; template.isApproximate() && i < template.forms.size(); i++) {
                Form form = template.forms.get(i);
                OperandKind kind = form.operands.get('d');
                int first = FormProgram.index(i, 'd', 0);
                checkSamples(form, sample -> {
                    for (int element = 0; element < kind.elements; element++) {
                        double expected = reference(form, sample, element);
                        double actual = kind.decode(results[first + sample], element);
                        if (!template.agree(kind, expected, actual)) {
                            return "expected " + expected + ", got " + actual;
                        }
                    }
                    return null;
                });
            }
        }
        assertNoProblems("These forms are outside their bounds:");
    }

    @Test
    @NeedsGpu("compares a GPU's results with the simulator's")
    void simulatorAgreesWithThisGpu(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("results");
        ChildJvm.of(FormProgram.class, file.toString()).property("ferrule.driver", "sim").output();
        try (DataInputStream simulator = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            for (FormTemplate template : TEMPLATES) {
                long[] simulated = new long[RESULTS.get(template).length];
                for (int i = 0; i < simulated.length; i++) {
                    simulated[i] = simulator.readLong();
                }
                compare(template, RESULTS.get(template), simulated);
            }
            assertEquals(-1, simulator.read());
        }
        System.out.println("Compared " + TEMPLATES.stream().mapToInt(each -> each.forms.size()).sum() + " forms");
        assertNoProblems("The simulator differs from the GPU:");
    }

    private void compare(FormTemplate template, long[] real, long[] simulated) {
        for (int i = 0; i < template.forms.size(); i++) {
            for (char result : Form.RESULTS.toCharArray()) {
                OperandKind kind = template.forms.get(i).operands.get(result);
                int first = FormProgram.index(i, result, 0);
                checkSamples(template.forms.get(i), sample -> {
                    long expected = real[first + sample];
                    long actual = simulated[first + sample];
                    return expected == actual || template.isApproximate() && close(template, kind, expected, actual)
                            ? null : String.format("%c: GPU %x, simulator %x", result, expected, actual);
                });
            }
        }
    }

    private static boolean close(FormTemplate template, OperandKind kind, long first, long second) {
        for (int element = 0; element < kind.elements; element++) {
            if (!template.agree(kind, kind.decode(first, element), kind.decode(second, element))) {
                return false;
            }
        }
        return true;
    }

    private static double reference(Form form, int sample, int element) {
        double a = input(form, 'a', sample, element);
        switch (form.text.substring(0, form.text.indexOf('.'))) {
            case "div":
                double b = input(form, 'b', sample, element);
                // The ISA defines this one as a product with a reciprocal that underflows to zero.
                return form.text.startsWith("div.approx") && Math.abs(b) > 0x1p126 ? a * 0 : a / b;
            case "rcp":
                return 1 / a;
            case "sqrt":
                return Math.sqrt(a);
            case "rsqrt":
                return 1 / Math.sqrt(a);
            case "ex2":
                return Math.pow(2, a);
            case "lg2":
                return Math.log(a) / Math.log(2);
            case "sin":
                return Math.sin(a);
            case "cos":
                return Math.cos(a);
            case "tanh":
                return Math.tanh(a);
            default:
                throw new IllegalArgumentException("no reference for " + form.text);
        }
    }

    private static double input(Form form, char letter, int sample, int element) {
        OperandKind kind = form.operands.get(letter);
        double value = kind.decode(form.input(letter, sample), element);
        return form.text.contains(".ftz") && Math.abs(value) < kind.leastNormal() ? Math.copySign(0, value) : value;
    }

    /** {@code check} describes what is wrong with a sample, or gives null. */
    private void checkSamples(Form form, IntFunction<String> check) {
        List<String> wrong = new ArrayList<>();
        for (int sample = 0; sample < OperandKind.SAMPLES; sample++) {
            String problem = check.apply(sample);
            if (problem != null) {
                wrong.add("    " + form.describeInputs(sample) + ": " + problem);
            }
        }
        if (!wrong.isEmpty()) {
            problems.add(form.text + " (" + wrong.size() + " samples)");
            int examples = Math.min(wrong.size(), EXAMPLES_PER_FORM);
            for (int i = 0; i < examples; i++) {
                problems.add(wrong.get(i * wrong.size() / examples));
            }
        }
    }

    private void assertNoProblems(String heading) {
        assertTrue(problems.isEmpty(), () -> heading + "\n" + String.join("\n", problems) + "\n");
    }

    private static String checksum(long[] results) {
        ByteBuffer bytes = ByteBuffer.allocate(results.length * Long.BYTES);
        bytes.asLongBuffer().put(results);
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return String.format("%08x", crc.getValue());
    }
}
