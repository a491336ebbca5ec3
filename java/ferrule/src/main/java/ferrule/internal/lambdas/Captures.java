package ferrule.internal.lambdas;

import ferrule.internal.faults.Faults;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.translate.Captured;
import ferrule.internal.translate.Translation;
import ferrule.internal.translate.Translation.Pass;
import java.lang.reflect.Array;

/** What one call of a body has captured, as a kernel's arguments. */
public final class Captures implements AutoCloseable {
    public final Translation translation;
    public final long[] parameters;
    /** By parameter: the device arrays, and last the allocation of the plain ones. */
    public final Memory[] arrays;
    /** Null unless the code can fault. */
    public Faults faults;

    final boolean[] written;

    private final Runner runner;
    private final Queue scope;
    private final Captured values;
    /** Null if there are none. */
    private PlainArrays plain;

    Captures(Runner runner, Queue scope, Captured values) {
        this.runner = runner;
        this.scope = scope;
        this.values = values;
        translation = values.translation;
        parameters = new long[translation.passes.length];
        arrays = new Memory[parameters.length + 1];
        written = new boolean[arrays.length];
        if (translation.hasPlainArrays) {
            plain = new PlainArrays();
            addPlainArrays(true);
            addPlainArrays(false);
        }
    }

    private void addPlainArrays(boolean areWritten) {
        for (int i = 0; i < parameters.length; i++) {
            int node = translation.subjects[i];
            if (translation.passes[i] == Pass.ADDRESS && !translation.isDeviceArray(node)
                    && translation.written[node] == areWritten) {
                plain.add(values.references[node], areWritten);
            }
        }
    }

    /** Whether the kernel may write, under another name, a table that is part of its source. */
    boolean writesTable() {
        for (int node = 0; plain != null && node < values.references.length; node++) {
            if (translation.isTable(node) && plain.isWritten(values.references[node])) {
                return true;
            }
        }
        return false;
    }

    /** Copies the plain arrays in, and fills in the arguments. */
    public void bind(long[] extents) {
        if (plain != null) {
            if (plain.isAnyWritten()) {
                scope.requireRunning("copy back a Java array that a kernel writes");
            }
            arrays[parameters.length] = plain.copyIn(scope);
            written[parameters.length] = true;
        }
        for (int i = 0; i < parameters.length; i++) {
            int subject = translation.subjects[i];
            Pass pass = translation.passes[i];
            if (pass == Pass.VALUE) {
                parameters[i] = values.numbers[subject];
            } else if (pass == Pass.ADDRESS) {
                parameters[i] = address(i, subject);
            } else if (pass == Pass.LENGTH) {
                Object array = values.references[subject];
                parameters[i] = translation.isDeviceArray(subject) ? runner.lengthOf(array) : Array.getLength(array);
            } else if (pass == Pass.EXTENT) {
                parameters[i] = extents[subject];
            } else if (pass == Pass.FAULT_RECORD) {
                faults = scope.faults();
                faults.expect(translation.sites);
                parameters[i] = faults.address;
            } else if (pass == Pass.FAULT_TAG) {
                parameters[i] = translation.sites.tag;
            }
        }
    }

    private long address(int parameter, int node) {
        if (!translation.isDeviceArray(node)) {
            return plain.addressOf(values.references[node]);
        }
        Memory memory = runner.memoryOf(values.references[node]);
        if (translation.written[node]) {
            memory.requireWritable();
            written[parameter] = true;
        }
        arrays[parameter] = memory;
        return memory.address;
    }

    /** Waits and copies back the plain arrays that the kernel may have written. */
    void copyBack() {
        if (plain != null && plain.isAnyWritten()) {
            scope.synchronize();
            plain.copyBack();
        }
    }

    @Override
    public void close() {
        if (plain != null) {
            plain.close();
        }
    }
}
