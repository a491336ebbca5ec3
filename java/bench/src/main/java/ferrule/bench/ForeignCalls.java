package ferrule.bench;

import java.lang.invoke.MethodHandle;

/** The calls as plain {@code java.lang.foreign} downcalls. */
final class ForeignCalls implements Calls {
    private static final MethodHandle GET_VERSION = Downcalls.link("cuDriverGetVersion", long.class);
    private static final MethodHandle GET_CONTEXT = Downcalls.link("cuCtxGetCurrent", long.class);
    private static final MethodHandle RECORD_EVENT = Downcalls.link("cuEventRecord", long.class, long.class);
    private static final MethodHandle LAUNCH = Downcalls.link("cuLaunchKernel", long.class, int.class, int.class,
            int.class, int.class, int.class, int.class, int.class, long.class, long.class, long.class);

    /** Also takes the outputs of the two queries. */
    private final ArgumentBlock block = new ArgumentBlock(Downcalls::address);
    private final Handles handles;

    ForeignCalls(Handles handles) {
        this.handles = handles;
    }

    @Override
    public void getVersion(int count) {
        try {
            for (int i = 0; i < count; i++) {
                Floor.check((int) GET_VERSION.invokeExact(block.address));
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void getContext(int count) {
        try {
            for (int i = 0; i < count; i++) {
                Floor.check((int) GET_CONTEXT.invokeExact(block.address));
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void recordEvent(int count) {
        try {
            for (int i = 0; i < count; i++) {
                Floor.check((int) RECORD_EVENT.invokeExact(handles.event, handles.stream));
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void launch4(int count) {
        try {
            for (int i = 0; i < count; i++) {
                block.write4(i, handles.data);
                launch(handles.empty4);
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void launch12(int count) {
        try {
            for (int i = 0; i < count; i++) {
                block.write12(i, handles.data);
                launch(handles.empty12);
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private void launch(long function) throws Throwable {
        Floor.check((int) LAUNCH.invokeExact(function, 1, 1, 1, 1, 1, 1, 0, handles.stream, block.address, 0L));
    }
}
