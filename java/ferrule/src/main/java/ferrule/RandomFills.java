package ferrule;

import ferrule.internal.objects.Scopes;
import ferrule.internal.templates.Call;
import ferrule.internal.templates.Instance;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;
import ferrule.internal.templates.Template;

/** Fills a scope's arrays with random numbers. */
final class RandomFills {
    /** The index of the {@link RandomStream} that a fill has. No thread of a kernel does, so a seed can serve both. */
    private static final long STREAM = -1;
    private static final int THREADS = 256;
    /** Enough to even out the multiprocessors' loads, while a thread uses its round keys many times. */
    private static final int BLOCKS_FOR_MULTIPROCESSOR = 64;
    private static final Template TEMPLATE = new Template("numbers.cuh", "random.cuh");
    private static final Instance[] UNIFORM = instances(false);
    private static final Instance[] NORMAL = instances(true);

    private RandomFills() {
    }

    private static Instance[] instances(boolean isNormal) {
        Instance[] byType = new Instance[NumberType.values().length];
        for (NumberType type : NumberType.values()) {
            byType[type.ordinal()] = TEMPLATE.with("#define ELEMENT " + type.inCuda + "\n#define IS_NORMAL "
                    + (isNormal ? 1 : 0));
        }
        return byType;
    }

    static void fillUniform(Scope scope, DeviceArray<?> array, long seed) {
        fill(scope, UNIFORM[TypedArrays.typeOf(array, "array").ordinal()], array, seed);
    }

    static void fillNormal(Scope scope, DeviceArray<?> array, long seed) {
        NumberType type = TypedArrays.typeOf(array, "array");
        if (!type.isFloatingPoint()) {
            throw new IllegalArgumentException("Normal numbers need an array of floating-point numbers, not " + array);
        }
        fill(scope, NORMAL[type.ordinal()], array, seed);
    }

    private static void fill(Scope scope, Instance instance, DeviceArray<?> array, long seed) {
        Scopes.requireUsable(scope.queue, array.memory);
        Call call = new Call().writes(array.memory).value(array.length()).value(seed).value(STREAM);
        Instances programs = scope.programs();
        long groups = array.length() / (array.elementSize == 8 ? 2 : 4);
        long blocks = Math.min(groups / THREADS + 1, programs.runner.multiprocessors * BLOCKS_FOR_MULTIPROCESSOR);
        call.launch(scope.queue, programs.load(instance).get("fill_random"), blocks, THREADS);
    }
}
