package ferrule.internal.runtime;

import ferrule.internal.core.Check;
import ferrule.internal.driver.launch.LaunchCalls;
import ferrule.internal.driver.streams.StreamCalls;
import ferrule.internal.memory.Pointers;
import jcuda.driver.CUaccessPolicyWindow;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamAttrValue;
import jcuda.runtime.cudaAccessPolicyWindow;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaHostFn;
import jcuda.runtime.cudaStreamAttrID;
import jcuda.runtime.cudaStreamAttrValue;
import jcuda.runtime.cudaStreamCallback;
import jcuda.runtime.cudaStream_t;

/** The stream functions whose callbacks or structs have classes of their own in the runtime API. */
public final class Streams {
    private Streams() {
    }

    public static int cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback callback, Object userData,
            int flags) {
        CUstream target = Arguments.stream(stream, "cudaStreamAddCallback", "stream");
        Check.required(callback, "cudaStreamAddCallback", "callback");
        int status = CurrentDevice.enter();
        return status != 0 ? status : StreamCalls.cuStreamAddCallback(target,
                (ignored, outcome, data) -> callback.call(stream, outcome, data), userData, flags);
    }

    public static int cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn fn, Object userData) {
        CUstream target = Arguments.stream(stream, "cudaLaunchHostFunc", "stream");
        Check.required(fn, "cudaLaunchHostFunc", "fn");
        int status = CurrentDevice.enter();
        return status != 0 ? status : LaunchCalls.cuLaunchHostFunc(target, fn::call, userData);
    }

    public static int cudaStreamGetAttribute(cudaStream_t stream, int attr, cudaStreamAttrValue value) {
        CUstream target = Arguments.stream(stream, "cudaStreamGetAttribute", "hStream");
        Check.required(value, "cudaStreamGetAttribute", "value_out");
        CUstreamAttrValue found = new CUstreamAttrValue();
        int status = enterFor(attr);
        if (status == 0) {
            status = StreamCalls.cuStreamGetAttribute(target, attr, found);
        }
        if (status == 0 && attr == cudaStreamAttrID.cudaStreamAttributeAccessPolicyWindow) {
            CUaccessPolicyWindow window = found.accessPolicyWindow;
            value.accessPolicyWindow = new cudaAccessPolicyWindow(window.base_ptr, window.num_bytes, window.hitRatio,
                    window.hitProp, window.missProp);
        } else if (status == 0) {
            value.syncPolicy = found.syncPolicy;
        }
        return status;
    }

    public static int cudaStreamSetAttribute(cudaStream_t stream, int attr, cudaStreamAttrValue value) {
        String function = "cudaStreamSetAttribute";
        CUstream target = Arguments.stream(stream, function, "hStream");
        CUstreamAttrValue wanted = new CUstreamAttrValue();
        wanted.syncPolicy = Check.required(value, function, "value").syncPolicy;
        if (attr == cudaStreamAttrID.cudaStreamAttributeAccessPolicyWindow) {
            String name = "value.accessPolicyWindow";
            cudaAccessPolicyWindow window = Check.required(value.accessPolicyWindow, function, name);
            Pointers.device(window.base_ptr, function, name + ".base_ptr");
            wanted.accessPolicyWindow = new CUaccessPolicyWindow(window.base_ptr,
                    Check.size(window.num_bytes, function, name + ".num_bytes"), window.hitRatio, window.hitProp,
                    window.missProp);
        }
        int status = enterFor(attr);
        return status != 0 ? status : StreamCalls.cuStreamSetAttribute(target, attr, wanted);
    }

    private static int enterFor(int attr) {
        if (attr != cudaStreamAttrID.cudaStreamAttributeAccessPolicyWindow
                && attr != cudaStreamAttrID.cudaStreamAttributeSynchronizationPolicy) {
            return Arguments.refuse(cudaError.cudaErrorInvalidValue, "cudaStreamAttrValue has no member for attribute "
                    + attr + "; the driver API's CUstreamAttrValue has more.");
        }
        return CurrentDevice.enter();
    }
}
