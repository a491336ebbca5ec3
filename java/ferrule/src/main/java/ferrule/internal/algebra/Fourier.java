package ferrule.internal.algebra;

import ferrule.internal.objects.Context;
import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.objects.Scopes;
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

    /** The output is a new array. */
    public static void run(Instances programs, Queue scope, Transform transform, Memory input, Memory output) {
        Scopes.requireUsable(scope, input);
        if (transform.batch == 0) {
            return;
        }
        try (Scratch scratch = new Scratch(scope)) {
            Memory source = input;
            if (transform.isInverse && transform.shape.isReal) {
                // cuFFT overwrites the input of such a transform. Its copy is scaled on the way.
                source = scratch.take(input.bytes);
                normalize(programs, scope, transform, input, source);
            } else if (input.address % (2 * transform.type.bytes) != 0) {
                // cuFFT reads pairs, even of real numbers.
                source = scratch.take(input.bytes);
                Fills.copy(source, input, scope);
            }
            submit(scope, scratch, transform, source, output);
        }
        if (transform.isInverse && !transform.shape.isReal) {
            normalize(programs, scope, transform, output, output);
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
        Scopes.submit(scope, new Memory[] {source}, new Memory[] {output, workArea},
                stream -> plan.run(stream, transform, source.address, output.address, workArea.address));
    }

    private static void normalize(Instances programs, Queue scope, Transform transform, Memory from, Memory to) {
        long length = to.bytes / transform.type.bytes;
        Instance instance = transform.type == NumberType.DOUBLE ? SCALE_DOUBLES : SCALE_FLOATS;
        new Call().reads(from).writes(to).value(length).value(Double.doubleToRawLongBits(1.0 / transform.shape.points))
                .launch(scope, programs.load(instance).get("scale"), (length - 1) / (THREADS * IN_THREAD) + 1, THREADS);
    }
}
