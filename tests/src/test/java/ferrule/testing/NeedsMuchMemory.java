package ferrule.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test, or a class of them, that takes over 8 GB of the device. The GPU kit runs one such class at a time: a
 * device's pool keeps that memory until the class closes it.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag(NeedsMuchMemory.TAG)
public @interface NeedsMuchMemory {
    String TAG = "large";
}
