package ferrule.marshalling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.testing.HostOnly;
import java.lang.reflect.Array;
import java.util.stream.Stream;
import jcuda.NativePointerObject;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each field of each struct and union member reaches its offset, which layouts.c checks against NVIDIA's headers. */
@HostOnly
class StructRoundTripTest {
    @BeforeAll
    static void start() {
        Echo.start();
    }

    @TestFactory
    Stream<DynamicTest> fieldsReachTheirOffsetsAndComeBack() {
        return Row.of(Tables.STRUCTS).map(struct -> dynamicTest(struct.name(), () -> {
            for (int variant = 0; variant < Structs.VARIANTS; variant++) {
                roundTrip(struct, variant);
            }
        }));
    }

    private static void roundTrip(Row struct, int variant) throws Exception {
        Class<?> type = struct.loaded("class");
        Values values = new Values(variant);
        Object value = Structs.filled(type, variant, values);
        try (Frame frame = Frame.open("test")) {
            int size = Structs.size(type);
            long at = frame.allocate(size + 8);
            Structs.write(frame, at, value, variant);
            assertEquals(0, Memory.get(at + size, 8), "the bytes after the struct");
            assertInMemory(value, at, variant);
            assertEquals(value.toString(), Structs.read(frame, at, type, variant).toString());
            for (Row field : struct.cells) {
                if (field.has("result") && !field.has("extent") && Structs.isInUse(struct, field, variant)) {
                    long result = values.bits(field.width());
                    Memory.put(at + offset(field), field.width(), result);
                    Structs.call("readResults", frame, at, type, value, variant);
                    assertEquals(result, Values.inC(type.getField(field.name()).get(value)), field.name());
                }
            }
        }
    }

    private static void assertInMemory(Object struct, long base, int variant) throws Exception {
        Row row = Structs.rowOf(struct.getClass());
        for (Row field : row.cells) {
            Object value = struct.getClass().getField(field.name()).get(struct);
            long at = base + offset(field);
            String name = row.name() + "." + field.name();
            if (!Structs.isInUse(row, field, variant) || field.has("result")) {
                continue;
            }
            if (field.get("c").equals("Struct")) {
                assertInMemory(value, at, variant);
            } else if (field.get("c").equals("*Struct") && !field.has("extent")) {
                assertInMemory(value, Memory.word(at, 0), variant);
            } else if (field.get("c").equals("*Struct")) {
                int size = Structs.size(value.getClass().getComponentType());
                for (int i = 0; i < Array.getLength(value); i++) {
                    assertInMemory(Array.get(value, i), Memory.word(at, 0) + (long) i * size, variant + i);
                }
            } else if (field.get("c").startsWith("[]")) {
                for (int i = 0; i < Array.getLength(value); i++) {
                    long element = Memory.get(at + (long) i * field.width(), field.width());
                    assertEquals(Values.inC(Array.get(value, i)), element, name + "[" + i + "]");
                }
            } else if (field.name().equals("extSemArray")) {
                assertEquals(Values.inC(value), Memory.word(Memory.word(at, 0), 0), name);
            } else if (value instanceof Number || value instanceof NativePointerObject) {
                assertEquals(Values.inC(value), Memory.get(at, field.isPointer() ? Abi.WORD : field.width()), name);
            }
        }
    }

    private static int offset(Row field) {
        int[] offsets = field.numbers("at");
        return Abi.choose(offsets[0], offsets[1], offsets[2]);
    }
}
