package ferrule.internal.lambdas;

import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Queue;
import ferrule.internal.translate.Translation;
import ferrule.internal.translate.Translation.Pass;

/** One call of a body in a scope: the launches that cover its range or grid. */
final class Launch {
    private static final int MOST_BLOCKS_IN_Y_OR_Z = 65535;

    final Captures captures;

    private final Queue scope;
    private final Translation translation;

    Launch(Queue scope, Captures captures) {
        this.scope = scope;
        this.captures = captures;
        translation = captures.translation;
    }

    /** {@code shape} is as for a guard. {@code extents} is null for a grid, and otherwise decides the blocks. */
    void run(Entries entries, long[] extents, int[] shape) {
        try {
            captures.bind(extents);
            if (extents == null) {
                launch(entries, shape);
            } else {
                cover(entries, extents, shape);
            }
            captures.copyBack();
        } finally {
            captures.close();
        }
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
                    for (int i = 0; i < captures.parameters.length; i++) {
                        if (translation.passes[i] == Pass.ORIGIN) {
                            captures.parameters[i] = origin[translation.subjects[i]];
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
                || !translation.guard.holds(captures.parameters, shape))) {
            entry = entries.checked();
        }
        entry.launch(scope, shape, captures.parameters, captures.arrays, captures.written, captures.faults);
    }
}
