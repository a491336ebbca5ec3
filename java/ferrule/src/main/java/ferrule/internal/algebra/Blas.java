package ferrule.internal.algebra;

import ferrule.internal.core.Frame;
import ferrule.internal.cublas.CublasErrors;
import ferrule.internal.cublas.CublasNative;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.objects.Context;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.objects.Scopes;
import ferrule.internal.objects.Work;
import ferrule.internal.templates.NumberType;
import jcuda.jcublas.cublasMath;

/**
 * One context's cuBLAS handles. A call has one only while it adds its work, which then needs nothing of the handle's:
 * it runs in the scope's stream and in the scope's workspace.
 */
final class Blas implements Context.Attachment {
    private static final int MOST_HANDLES = 8;

    private final Lender<Long> handles = new Lender<>(MOST_HANDLES);

    /** One function of cuBLAS. It is given the addresses of two scalars, and returns its status. */
    interface Routine {
        int call(long handle, long one, long zero);
    }

    private Blas() {
    }

    /** Adds a routine's work to a scope. Its scalars are of {@code float} unless the result is of {@code double}. */
    static void submit(Queue scope, String function, Memory[] read, Operand result, long workspaceBytes,
            Routine routine) {
        Memory workspace = Scopes.workspace(scope, workspaceBytes);
        scope.resource.using(Resource.returningNull(() -> {
            Lender<Long> handles = scope.resource.context.attachment(Blas.class, Blas::new).handles;
            Long handle = handles.borrow(() -> scope.resource.callBlocking(Blas::create));
            try {
                new Work(scope).reads(read).writes(result.memory, workspace).call(stream -> {
                    try {
                        // In this order, since setting a stream drops the workspace.
                        check(CublasNative.cublasSetStream_v2(handle, stream), "cublasSetStream");
                        check(CublasNative.cublasSetWorkspace_v2(handle, workspace.address, workspaceBytes),
                                "cublasSetWorkspace");
                        call(function, routine, handle, result.type);
                    } finally {
                        // The stream of a capture ends before the handle does.
                        CublasNative.cublasSetStream_v2(handle, 0);
                    }
                }).submit();
            } finally {
                handles.takeBack(handle);
            }
        }));
    }

    private static void call(String function, Routine routine, long handle, NumberType type) {
        try (Frame frame = Frame.open(function)) {
            long one = frame.slot();
            long zero = frame.slot();
            if (type == NumberType.DOUBLE) {
                frame.putDouble(one, 1);
            } else {
                frame.putFloat(one, 1);
            }
            check(routine.call(handle, one, zero), function);
        }
    }

    private static Long create() {
        CudaLibrary.CUBLAS.require();
        try (Frame frame = Frame.open("cublasCreate")) {
            long at = frame.slot();
            check(CublasNative.cublasCreate_v2(at), "cublasCreate");
            long handle = frame.getWord(at);
            // Or partial sums would be added in half precision when that is the result's.
            int status = CublasNative.cublasSetMathMode(handle,
                    cublasMath.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
            if (status != 0) {
                CublasNative.cublasDestroy_v2(handle);
            }
            check(status, "cublasSetMathMode");
            return handle;
        }
    }

    private static void check(int status, String function) {
        if (status != 0) {
            CublasErrors.failed(status, function, true);
        }
    }

    @Override
    public void destroy() {
        handles.all().forEach(CublasNative::cublasDestroy_v2);
    }
}
