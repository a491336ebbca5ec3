package ferrule.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a test, or a class of them, that the simulator cannot run. It is skipped there with the reason. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(GpuCondition.class)
public @interface NeedsGpu {
    /** What the test needs that the simulator lacks. */
    String value();
}
