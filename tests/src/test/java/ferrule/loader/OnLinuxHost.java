package ferrule.loader;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Marks tests that build their libraries with the gcc and binutils of x86_64 Linux. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag("host")
@EnabledOnOs(value = OS.LINUX, architectures = "amd64", disabledReason = "builds its files with x86_64 Linux's tools")
public @interface OnLinuxHost {
}
