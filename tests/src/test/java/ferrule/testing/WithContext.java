package ferrule.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs each test with the driver's exceptions on, and with {@link TestDevice#context()} as the thread's
 * only context. Afterwards {@link Cleanup} runs, exceptions are off and no context is current.
 *
 * <p>A GPU takes a quarter of a second to create a context, so tests share one. A kernel fault spoils every context
 * of its process: provoke one in a {@link ChildJvm}.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(ContextExtension.class)
public @interface WithContext {
}
