package ferrule.internal.algebra;

import ferrule.internal.core.Block;
import ferrule.internal.objects.Context;
import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.objects.Scopes;
import ferrule.internal.objects.Transfers;
import ferrule.internal.objects.Work;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.Scratch;
import ferrule.internal.transfer.HostData;

/**
 * Solves dense systems, all but small ones with one context's cuSOLVER handles. Nothing says that a handle's work needs
 * nothing of it, so it is lent until that work is done.
 */
public final class Systems implements Context.Attachment {
    private static final int MOST_HANDLES = 8;

    private final Lender<Solver> solvers = new Lender<>(MOST_HANDLES);

    private Systems() {
    }

    /** Writes the {@code x} for which {@code a x = b}, by rows, and waits. Shapes and types have been checked. */
    public static void solve(Instances programs, Queue scope, Operand a, Operand b, Operand x) {
        Scopes.requireUsable(scope, a.memory, b.memory);
        if (x.memory.bytes == 0) {
            return;
        }
        try (Scratch scratch = new Scratch(scope)) {
            Memory info = scratch.take(Solver.INFO_BYTES);
            if (SmallSystems.fits(a, b)) {
                SmallSystems.submit(programs, scope, a, b, x, info);
            } else {
                inLibrary(scope, scratch, a, b, x, info);
            }
            requireRegular(info, a.layout);
        }
    }

    private static void inLibrary(Queue scope, Scratch scratch, Operand a, Operand b, Operand x, Memory info) {
        Operand factors = new Operand(scratch.take(a.memory.bytes), a.type, a.layout);
        Operand columns = x.layout.isByColumns() ? x : new Operand(scratch.take(x.memory.bytes), x.type,
                Layout.byRows(x.layout.columns, x.layout.rows).transposed());
        Fills.copy(factors.memory, a.memory, scope);
        Products.copy(scope, b, columns);
        // A handle that was lent now could be kept from other scopes by whatever this one has to wait for.
        scope.synchronize();
        scope.resource.using(Resource.returningNull(() -> scope.resource.context
                .attachment(Systems.class, Systems::new).submit(scope, scratch, factors, columns, info)));
        if (columns != x) {
            Products.copy(scope, columns, x);
        }
    }

    private void submit(Queue scope, Scratch scratch, Operand factors, Operand columns, Memory info) {
        Memory pivots = scratch.take(Long.BYTES * factors.layout.rows);
        Solver solver = solvers.borrow(() -> scope.resource.callBlocking(Solver::new));
        try {
            long[] bytes = scope.resource.call(() -> solver.workspaceBytes(factors));
            Memory onDevice = scratch.take(bytes[0]);
            Block onHost = new Block(Math.max(bytes[1], 1));
            try {
                Work work = new Work(scope).writes(factors.memory, columns.memory, pivots, info, onDevice)
                        .call(stream -> solver.solve(stream, factors, columns, pivots.address, info.address,
                                new long[] {onDevice.address, onHost.address}, bytes));
                // The library may wait for its own kernels.
                scope.resource.context.blocking(Resource.returningNull(work::submit));
            } finally {
                Scopes.afterWork(scope, onHost::close);
            }
        } finally {
            Scopes.afterWork(scope, () -> solvers.takeBack(solver));
        }
    }

    private static void requireRegular(Memory info, Layout layout) {
        int[] zeroPivots = new int[Solver.INFO_BYTES / Integer.BYTES];
        Transfers.copy(info, HostData.ofArray(zeroPivots, 0), false);
        if (zeroPivots[0] != 0) {
            throw new ArithmeticException("The " + layout + " matrix is singular, so the system has no single solution:"
                    + " pivot " + zeroPivots[0] + " is zero");
        }
    }

    @Override
    public void destroy() {
        solvers.all().forEach(Solver::destroy);
    }
}
