package ferrule.internal.algebra;

import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.templates.Call;
import ferrule.internal.templates.Instance;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;
import ferrule.internal.templates.Template;

/** Solves the systems that fit in a block's shared memory. One launch is done sooner than cuSOLVER's many. */
final class SmallSystems {
    /** Of the 48 KiB that every GPU gives a block. */
    private static final int ROOM_BYTES = 44 << 10;
    private static final int THREADS = 512;
    private static final Template SOLVE =
            new Template("numbers.cuh", "warps.cuh", "/ferrule/internal/algebra/small_system.cuh");
    private static final Instance OF_FLOATS = solving(NumberType.FLOAT);
    private static final Instance OF_DOUBLES = solving(NumberType.DOUBLE);

    private SmallSystems() {
    }

    private static Instance solving(NumberType type) {
        return SOLVE.with("#define ELEMENT " + type.inCuda + "\n#define THREADS " + THREADS + "\n#define ROOM "
                + ROOM_BYTES / type.bytes);
    }

    static boolean fits(Operand a, Operand b) {
        return a.memory.bytes + b.memory.bytes <= ROOM_BYTES;
    }

    /** The first {@code int} of {@code info} gets what cuSOLVER would write there. */
    static void submit(Instances programs, Queue scope, Operand a, Operand b, Operand x, Memory info) {
        Call call = new Call();
        for (Operand side : new Operand[] {a, b}) {
            Layout layout = side.layout;
            call.reads(side.memory).value(layout.isByColumns() ? 1 : layout.columns)
                    .value(layout.isByColumns() ? layout.rows : 1);
        }
        call.value(b.layout.rows).value(b.layout.columns).writes(x.memory).writes(info).launch(scope,
                programs.load(a.type == NumberType.DOUBLE ? OF_DOUBLES : OF_FLOATS).get("solve"), 1, THREADS);
    }
}
