package ferrule.internal.algebra;

import ferrule.internal.objects.Context;
import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.objects.Scopes;
import ferrule.internal.objects.Work;
import ferrule.internal.templates.Call;
import ferrule.internal.templates.Instance;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;
import ferrule.internal.templates.Scratch;
import ferrule.internal.templates.Template;

/** Adds Fourier transforms to a scope, with what cuFFT leaves to its caller: alignment, the input's safety, scaling. */
public final class Fourier {
    private static final int THREADS = 256;
    private static final int IN_THREAD = 4;
    private static final Template SCALE = new Template("numbers.cuh", "/ferrule/internal/algebra/scale.cuh");
    private static final Instance SCALE_FLOATS = scaling(NumberType.FLOAT);
    private static final Instance SCALE_DOUBLES = scaling(NumberType.DOUBLE);

    private Fourier() {
    }

    private static Instance scaling(NumberType type) {
        return SCALE.with("#define ELEMENT " + type.inCuda + "\n#define IN_THREAD " + IN_THREAD);
    }

    /** The output is a new array. An empty input loads the program too, so a build can record it without cuFFT. */
    public static void run(Instances programs, Queue scope, Transform transform, Memory input, Memory output) {
        Scopes.requireUsable(scope, input);
        Launcher scale = !transform.isInverse ? null
                : programs.load(transform.type == NumberType.DOUBLE ? SCALE_DOUBLES : SCALE_FLOATS).get("scale");
        if (transform.batch == 0) {
            return;
        }
        try (Scratch scratch = new Scratch(scope)) {
            Memory source = input;
            if (transform.isInverse && transform.shape.isReal) {
                // cuFFT overwrites the input of such a transform. Its copy is scaled on the way.
                source = scratch.take(input.bytes);
                normalize(scale, scope, transform, input, source);
            } else if (input.address % (2 * transform.type.bytes) != 0) {
                // cuFFT reads pairs, even of real numbers.
                source = scratch.take(input.bytes);
                Fills.copy(source, input, scope);
            }
            submit(scope, scratch, transform, source, output);
        }
        if (transform.isInverse && !transform.shape.isReal) {
            normalize(scale, scope, transform, output, output);
        }
    }

    private static void submit(Queue scope, Scratch scratch, Transform transform, Memory source, Memory output) {
        Context context = scope.resource.context;
        scope.resource.using(Resource.returningNull(() -> {
            FftPlans.Entry entry = context.attachment(FftPlans.class, () -> new FftPlans(context)).hold(transform);
            FftPlan plan = null;
            try {
                plan = entry.plans.borrow(() -> scope.resource.callBlocking(() -> new FftPlan(transform)));
                execute(scope, plan, transform, source, output, scratch.take(plan.workBytes));
            } finally {
                if (plan != null) {
                    entry.plans.takeBack(plan);
                }
                Scopes.afterWork(scope, entry::letGo);
            }
        }));
    }

    private static void execute(Queue scope, FftPlan plan, Transform transform, Memory source, Memory output,
            Memory workArea) {
        new Work(scope).reads(source).writes(output, workArea)
                .call(stream -> plan.run(stream, transform, source.address, output.address, workArea.address)).submit();
    }

    private static void normalize(Launcher scale, Queue scope, Transform transform, Memory from, Memory to) {
        long length = to.bytes / transform.type.bytes;
        new Call().reads(from).writes(to).value(length).value(Double.doubleToRawLongBits(1.0 / transform.shape.points))
                .launch(scope, scale, (length - 1) / (THREADS * IN_THREAD) + 1, THREADS);
    }
}
