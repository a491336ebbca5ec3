package ferrule.internal.lambdas;

import ferrule.internal.faults.Faults;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.translate.Captured;
import ferrule.internal.translate.Translation;
import ferrule.internal.translate.Translation.Pass;
import java.lang.reflect.Array;

/** One call of a body in a scope: its arguments, and the launches that cover its range or grid. */
final class Launch {
    private static final int MOST_BLOCKS_IN_Y_OR_Z = 65535;

    private final Runner runner;
    private final Queue scope;
    private final Captured values;
    private final Translation translation;
    private final long[] parameters;
    /** By parameter: the device arrays, and last the allocation of the plain ones. */
    private final Memory[] arrays;
    private final boolean[] written;
    /** Null if there are none. */
    private PlainArrays plain;
    private Faults faults;

    Launch(Runner runner, Queue scope, Captured values) {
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

    Translation translation() {
        return translation;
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

    /** {@code shape} is as for a guard. {@code extents} is null for a grid, and otherwise decides the blocks. */
    void run(Entries entries, long[] extents, int[] shape) {
        try {
            bind(extents);
            if (extents == null) {
                launch(entries, shape);
            } else {
                cover(entries, extents, shape);
            }
            if (plain != null && plain.isAnyWritten()) {
                scope.synchronize();
                plain.copyBack();
            }
        } finally {
            if (plain != null) {
                plain.close();
            }
        }
    }

    private void bind(long[] extents) {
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

    private void cover(Entries entries, long[] extents, int[] shape) {
        boolean fits = true;
        for (int axis = 0; axis < 3; axis++) {
            fits &= setBlocks(shape, axis, extents[axis]);
        }
        if (fits) {
            launch(entries, shape);
        } else {
            coverInPieces(entries, extents, shape);
        }
    }

    /** Returns whether CUDA allows as many blocks as cover the extent. A block's sides are powers of two. */
    private static boolean setBlocks(int[] shape, int axis, long extent) {
        long blocks = (extent - 1 >> Integer.numberOfTrailingZeros(shape[3 + axis])) + 1;
        shape[axis] = (int) Math.min(blocks, axis == 0 ? Integer.MAX_VALUE : MOST_BLOCKS_IN_Y_OR_Z);
        return shape[axis] == blocks;
    }

    private void coverInPieces(Entries entries, long[] extents, int[] shape) {
        long[] origin = new long[3];
        for (origin[2] = 0; origin[2] < extents[2]; advance(2, origin, extents, shape)) {
            for (origin[1] = 0; origin[1] < extents[1]; advance(1, origin, extents, shape)) {
                for (origin[0] = 0; origin[0] < extents[0]; advance(0, origin, extents, shape)) {
                    for (int axis = 0; axis < 3; axis++) {
                        setBlocks(shape, axis, extents[axis] - origin[axis]);
                    }
                    for (int i = 0; i < parameters.length; i++) {
                        if (translation.passes[i] == Pass.ORIGIN) {
                            parameters[i] = origin[translation.subjects[i]];
                        }
                    }
                    launch(entries, shape);
                }
            }
        }
    }

    private static void advance(int axis, long[] origin, long[] extents, int[] shape) {
        origin[axis] += Math.min((long) shape[axis] * shape[3 + axis], extents[axis] - origin[axis]);
    }

    private void launch(Entries entries, int[] shape) {
        Launcher entry = entries.preferred;
        if (entries.isGuarded && (shape[3] * shape[4] * shape[5] > entry.mostThreads
                || !translation.guard.holds(parameters, shape))) {
            entry = entries.checked();
        }
        entry.launch(scope, shape, parameters, arrays, written, faults);
    }
}
