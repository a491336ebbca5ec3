package ferrule.internal.cudnn;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import jcuda.NativePointerObject;

/** Keeps what Ferrule knows of a descriptor for as long as it lives. One from elsewhere keeps nothing. */
final class Notes {
    private Notes() {
    }

    static <T> T of(NativePointerObject descriptor, Class<T> type, T otherwise) {
        Lifetime lifetime = lifetimeOf(descriptor);
        T note = lifetime == null ? null : lifetime.attachment(type);
        return note != null ? note : otherwise;
    }

    static void put(NativePointerObject descriptor, Object note) {
        Lifetime lifetime = lifetimeOf(descriptor);
        if (lifetime != null) {
            lifetime.attach(note);
        }
    }

    static Lifetime lifetimeOf(NativePointerObject descriptor) {
        return descriptor == null ? null : Handles.known(descriptor, descriptor.getClass());
    }
}
