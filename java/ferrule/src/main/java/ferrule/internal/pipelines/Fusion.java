package ferrule.internal.pipelines;

import ferrule.internal.compile.Unit;
import ferrule.internal.lambdas.Runner;
import ferrule.internal.objects.Launcher;
import ferrule.internal.templates.Kernels;
import ferrule.internal.templates.NumberType;
import ferrule.internal.translate.Translation;
import java.util.ArrayList;
import java.util.List;

/** One operation's program for one translated chain and type of source, on one device. */
final class Fusion {
    private static final int WIDEST_ACCESS = 16;
    /** The chain is inlined once for each of a thread's items. This bounds the code of them all. */
    private static final int MOST_WEIGHT = 2048;
    /** Past this, a chain's time is in computing, and many small tiles use the GPU better. */
    private static final int HEAVY = 256;

    final int threads;
    /** The elements that a block takes at once. */
    final int span;

    private final Runner device;
    private final Operation operation;
    private final NumberType sourceType;
    private final Kernels kernels;

    private Fusion(Pipeline pipeline, Operation operation, Translation translation, Class<?> keeper) {
        device = pipeline.programs.runner;
        this.operation = operation;
        sourceType = pipeline.sourceType;
        Operation.Family family = operation.family;
        int widest = Math.max(sourceType.bytes, family.writesValues ? pipeline.type.bytes : 1);
        int items = translation.weight > HEAVY ? 1 : Math.min(family.bytesInThread / Math.max(widest, 4),
                Integer.highestOneBit(MOST_WEIGHT / Math.max(translation.weight, 1)));
        // The lambdas of a range read arrays at its values, so neighbouring lanes should have neighbouring ones.
        int pack = pipeline.source == null ? 1 : Math.min(WIDEST_ACCESS / widest, items);
        threads = family.threads;
        span = threads * items;
        Unit unit = family.template.with(translation.unit.text
                + define("SOURCE", sourceType.inCuda) + define("VALUE", pipeline.type.inCuda)
                + define("IS_RANGE", pipeline.source == null) + define("IS_GUARDED", !translation.fastEntry.isEmpty())
                + define("THREADS", threads) + define("ROWS", items / pack) + define("PACK", pack)
                + (operation.fold == null ? "" : define("FOLD", operation.fold))).unit();
        unit.loader = keeper.getClassLoader();
        unit.options.add("-lineinfo");
        unit.options.add("-w");
        kernels = new Kernels(device.load(unit));
    }

    private static String define(String name, Object value) {
        return "\n#define " + name + " " + value;
    }

    static Fusion of(Pipeline pipeline, Operation operation, Translation translation, Class<?> keeper) {
        for (Object loaded : translation.loaded) {
            Fusion known = (Fusion) loaded;
            if (known.operation == operation && known.sourceType == pipeline.sourceType
                    && known.device == pipeline.programs.runner) {
                return known;
            }
        }
        Fusion made = new Fusion(pipeline, operation, translation, keeper);
        // What a race loses here is looked up again.
        List<Object> all = new ArrayList<>();
        all.add(made);
        for (Object other : translation.loaded) {
            if (!((Fusion) other).device.isClosed()) {
                all.add(other);
            }
        }
        translation.loaded = all.toArray();
        return made;
    }

    Launcher kernel(String name, boolean isFast) {
        return kernels.get(name + (isFast ? "_fast" : "_checked"));
    }
}
