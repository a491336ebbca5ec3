package ferrule.internal.translate;

/** Tells the public API's arrays from other objects. */
public interface DeviceArrays {
    boolean isDeviceArray(Object value);
}
