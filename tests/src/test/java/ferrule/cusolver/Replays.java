package ferrule.cusolver;

import ferrule.math.Precision;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the numeric tests again, for a test that has changed the conditions. */
final class Replays {
    private Replays() {
    }

    static Stream<Method> dense() {
        return of(LinearSolverTest.class, OrthogonalFactorTest.class, EigenvalueTest.class, SingularValueTest.class,
                RefinementTest.class);
    }

    static Stream<Method> of(Class<?>... classes) {
        return Stream.of(classes).flatMap(type -> Stream.of(type.getDeclaredMethods())).filter(test ->
                test.isAnnotationPresent(MethodSource.class) || test.isAnnotationPresent(EnumSource.class));
    }

    static void run(Method test) throws Throwable {
        Object instance = test.getDeclaringClass().getDeclaredConstructor().newInstance();
        for (Object argument : argumentsOf(test).toArray()) {
            try {
                test.invoke(instance, argument);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }

    private static Stream<?> argumentsOf(Method test) throws ReflectiveOperationException {
        if (test.isAnnotationPresent(EnumSource.class)) {
            List<String> names = Arrays.asList(test.getAnnotation(EnumSource.class).names());
            return Stream.of(Precision.values()).filter(it -> names.isEmpty() || names.contains(it.name()));
        }
        String source = test.getAnnotation(MethodSource.class).value()[0];
        Class<?> owner = source.contains("#") ? Form.class : test.getDeclaringClass();
        return (Stream<?>) owner.getDeclaredMethod(source.substring(source.indexOf('#') + 1)).invoke(null);
    }
}
