package ferrule.bench;

import static org.bytedeco.cuda.global.cudart.*;

import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUevent_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** The calls through JavaCPP's presets. */
final class JavaCppCalls implements Calls {
    static {
        Loader.load(cudart.class);
    }

    private final IntPointer version = new IntPointer(1);
    private final CUctx_st context = new CUctx_st();
    private final ArgumentBlock arguments = new ArgumentBlock(buffer -> new Pointer(buffer).address());
    private final PointerPointer<Pointer> list = new PointerPointer<>(new Address(arguments.address));
    private final CUfunc_st empty4;
    private final CUfunc_st empty12;
    private final CUstream_st stream;
    private final CUevent_st event;
    private final long data;

    JavaCppCalls(Handles handles) {
        empty4 = new CUfunc_st(new Address(handles.empty4));
        empty12 = new CUfunc_st(new Address(handles.empty12));
        stream = new CUstream_st(new Address(handles.stream));
        event = new CUevent_st(new Address(handles.event));
        data = handles.data;
    }

    @Override
    public void getVersion(int count) {
        for (int i = 0; i < count; i++) {
            Floor.check(cuDriverGetVersion(version));
        }
    }

    @Override
    public void getContext(int count) {
        for (int i = 0; i < count; i++) {
            Floor.check(cuCtxGetCurrent(context));
        }
    }

    @Override
    public void recordEvent(int count) {
        for (int i = 0; i < count; i++) {
            Floor.check(cuEventRecord(event, stream));
        }
    }

    @Override
    public void launch4(int count) {
        for (int i = 0; i < count; i++) {
            arguments.write4(i, data);
            Floor.check(cuLaunchKernel(empty4, 1, 1, 1, 1, 1, 1, 0, stream, list, null));
        }
    }

    @Override
    public void launch12(int count) {
        for (int i = 0; i < count; i++) {
            arguments.write12(i, data);
            Floor.check(cuLaunchKernel(empty12, 1, 1, 1, 1, 1, 1, 0, stream, list, null));
        }
    }

    private static final class Address extends Pointer {
        Address(long value) {
            address = value;
        }
    }
}
