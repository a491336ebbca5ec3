package ferrule.internal.driver.context;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.codecs.CUasyncNotificationInfoCodec;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Callbacks;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.function.LongToIntFunction;
import jcuda.NativePointerObject;
import jcuda.driver.CUasyncCallback;
import jcuda.driver.CUasyncCallbackHandle;
import jcuda.driver.CUasyncNotificationInfo;
import jcuda.driver.CUdevice;
import jcuda.driver.CUlogsCallback;
import jcuda.driver.CUlogsCallbackHandle;

/** Callbacks that stay registered until their handle is given back. */
public final class Notifications {
    private Notifications() {
    }

    public static int cuDeviceRegisterAsyncNotification(CUdevice device, CUasyncCallback listener, Object userData,
            CUasyncCallbackHandle handle) {
        String function = "cuDeviceRegisterAsyncNotification";
        int ordinal = (int) Handles.required(device, function, "device");
        Check.required(listener, function, "callbackFunc");
        Check.required(handle, function, "callback");
        Callback callback = new Callback() {
            @Override
            protected long run(long infoAt, long handleValue, long unused) {
                CUasyncNotificationInfo info;
                try (Frame frame = Frame.open(function)) {
                    long copy = frame.copyOf(infoAt, CUasyncNotificationInfoCodec.SIZE);
                    info = CUasyncNotificationInfoCodec.read(frame, copy, null);
                }
                listener.call(info, userData,
                        Handles.found(new CUasyncCallbackHandle(), CUasyncCallbackHandle.class, handleValue));
                return 0;
            }
        };
        long trampoline = Callbacks.Kind.ASYNC_NOTIFICATION.address();
        return register(function, callback, handle, CUasyncCallbackHandle.class,
                at -> DriverNative.cuDeviceRegisterAsyncNotification(ordinal, trampoline, callback.id(), at));
    }

    static int cuLogsRegisterCallback(CUlogsCallback listener, Object userData, CUlogsCallbackHandle handle) {
        String function = "cuLogsRegisterCallback";
        Check.required(listener, function, "callbackFunc");
        Callback callback = new Callback() {
            @Override
            protected long run(long level, long message, long length) {
                listener.call(userData, (int) level, Strings.read(message, length));
                return 0;
            }
        };
        long trampoline = Callbacks.Kind.LOG.address();
        return register(function, callback, handle, CUlogsCallbackHandle.class,
                at -> DriverNative.cuLogsRegisterCallback(trampoline, callback.id(), at));
    }

    private static int register(String function, Callback callback, NativePointerObject handle, Class<?> kind,
            LongToIntFunction call) {
        try (Frame frame = Frame.open(function)) {
            long at = frame.slot();
            int status = call.applyAsInt(at);
            if (status == 0) {
                Lifetime registration = Lifetimes.start(kind, frame.getWord(at), null);
                registration.attach(callback);
                if (handle != null) {
                    Handles.assign(handle, registration.value, registration);
                }
            }
            return status;
        }
    }
}
