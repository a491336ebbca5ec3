package ferrule.internal.runtime;

import ferrule.internal.core.Texts;
import jcuda.runtime.cudaDeviceProp;

/** The name in a {@code cudaDeviceProp}, as a Java string. */
public final class DeviceNames {
    private DeviceNames() {
    }

    public static String getName(cudaDeviceProp properties) {
        return Texts.ofCString(properties.name);
    }

    public static void setName(cudaDeviceProp properties, String name) {
        Texts.toCString(name, properties.name, properties.name.length);
    }
}
