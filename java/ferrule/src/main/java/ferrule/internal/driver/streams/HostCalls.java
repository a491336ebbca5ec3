package ferrule.internal.driver.streams;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Callbacks;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.Collections;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCallback;
import jcuda.driver.CUuserObject;

/** Java code that a stream, a graph or a user object runs. */
public final class HostCalls {
    /** Stands in the field {@code fn} until the user data has said which function it is. */
    private static final CUhostFn OURS = userData -> {
    };

    /** Runs any number of times, while a graph keeps it. */
    private static final class NodeCall extends Callback {
        final CUhostFn function;
        final Object userData;

        NodeCall(CUhostFn function, Object userData) {
            this.function = function;
            this.userData = userData;
            HostFunctionThreads.expect();
        }

        @Override
        protected long run(long first, long second, long third) {
            HostFunctionThreads.run(() -> function.call(userData));
            return 0;
        }
    }

    /** Runs once. It is kept until then, or until its owner ends. */
    private static final class SingleCall extends Callback {
        final IntConsumer action;
        final Lifetime pending;

        SingleCall(Lifetime owner, IntConsumer action) {
            this.action = action;
            this.pending = Lifetimes.startUnlisted(0, -1, owner);
            pending.attach(this);
            HostFunctionThreads.expect();
        }

        @Override
        protected long run(long status, long second, long third) {
            Lifetimes.end(pending, "running");
            HostFunctionThreads.run(() -> action.accept((int) status));
            return 0;
        }

        /** Makes the call that hands this callback's id to CUDA. */
        int submit(IntUnaryOperator call) {
            int status = -1;
            try {
                status = call.applyAsInt(id());
                return status;
            } finally {
                if (status != 0) {
                    Lifetimes.end(pending, "failing");
                }
            }
        }
    }

    private HostCalls() {
    }

    public static int cuLaunchHostFunc(CUstream hStream, CUhostFn fn, Object userData) {
        long stream = Handles.optional(hStream, "cuLaunchHostFunc", "hStream");
        Check.required(fn, "cuLaunchHostFunc", "fn");
        long trampoline = Callbacks.Kind.HOST_FUNCTION.address();
        long graph = StreamWork.capturingInto(stream);
        if (graph != 0) {
            NodeCall call = new NodeCall(fn, userData);
            GraphReferences.captured(graph, Collections.singletonList(call));
            return DriverNative.cuLaunchHostFunc(stream, trampoline, call.id());
        }
        return new SingleCall(ownerOf(stream), status -> fn.call(userData))
                .submit(id -> DriverNative.cuLaunchHostFunc(stream, trampoline, id));
    }

    static int cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, Object userData, int flags) {
        long stream = Handles.optional(hStream, "cuStreamAddCallback", "hStream");
        Check.required(callback, "cuStreamAddCallback", "callback");
        long trampoline = Callbacks.Kind.STREAM_CALLBACK.address();
        return new SingleCall(ownerOf(stream), status -> callback.call(hStream, status, userData))
                .submit(id -> DriverNative.cuStreamAddCallback(stream, trampoline, id, flags));
    }

    private static Lifetime ownerOf(long stream) {
        return Contexts.owner(Contexts.valueOfStream(stream));
    }

    public static int cuUserObjectCreate(CUuserObject object, Object userData, CUhostFn destroy, int references,
            int flags) {
        String function = "cuUserObjectCreate";
        Check.required(object, function, "object_out");
        Check.required(destroy, function, "destroy");
        long trampoline = Callbacks.Kind.HOST_FUNCTION.address();
        // The caller may reuse its handle before the last reference goes.
        CUuserObject created = new CUuserObject();
        SingleCall destructor = new SingleCall(null, status -> {
            Lifetimes.end(Handles.known(created), "the release of its last reference");
            destroy.call(userData);
        });
        try (Frame frame = Frame.open(function)) {
            long at = frame.slot();
            int status = destructor.submit(id ->
                    DriverNative.cuUserObjectCreate(at, id, trampoline, references, flags));
            if (status == 0) {
                Handles.created(created, CUuserObject.class, frame.getWord(at), null);
                Handles.copy(created, object);
            }
            return status;
        }
    }

    public static long writeFn(Frame frame, CUDA_HOST_NODE_PARAMS node) {
        Check.required(node.fn, frame.function(), "fn");
        return Callbacks.Kind.HOST_FUNCTION.address();
    }

    public static long writeUserData(Frame frame, CUDA_HOST_NODE_PARAMS node) {
        NodeCall call = new NodeCall(node.fn, node.userData);
        frame.borrow(call);
        return call.id();
    }

    public static void readFn(Frame frame, CUDA_HOST_NODE_PARAMS node, long address) {
        node.fn = address == Callbacks.Kind.HOST_FUNCTION.address() ? OURS : null;
    }

    /** A node that native code added reads as having no function. */
    public static void readUserData(Frame frame, CUDA_HOST_NODE_PARAMS node, long id) {
        Callback callback = node.fn == OURS ? Callbacks.find(id) : null;
        node.fn = callback instanceof NodeCall ? ((NodeCall) callback).function : null;
        node.userData = callback instanceof NodeCall ? ((NodeCall) callback).userData : null;
    }
}
