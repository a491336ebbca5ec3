package ferrule.internal.observe;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The events for JDK Flight Recorder. Its API is reached by reflection: Java 8 and linked runtimes may lack it. */
public enum FlightEvent {
    COMPILE("Compile", "source", String.class, "fromCache", boolean.class),
    TRANSLATE("Translate", "body", String.class, "accepted", boolean.class),
    COPY("Copy", "toDevice", boolean.class, "bytes", long.class),
    WAIT("Wait", "stream", String.class, "completed", boolean.class);

    private static final MethodHandle RECORDER_EXISTS = findRecorder();
    /** A recording of every short copy and wait would be huge. A recording's own settings can lower it. */
    private static final String THRESHOLD = "1 ms";

    private final String label;
    private final String[] fieldNames;
    private final Class<?>[] fieldTypes;
    private volatile Type type;

    FlightEvent(String label, String first, Class<?> firstType, String second, Class<?> secondType) {
        this.label = label;
        fieldNames = new String[] {first, second};
        fieldTypes = new Class<?>[] {firstType, secondType};
    }

    /** Returns what to give to {@link #end}: null, at the cost of one call, unless the JVM has ever recorded. */
    public Object begin() {
        if (!recorderExists()) {
            return null;
        }
        Type known = type != null ? type : register();
        if (!(Boolean) call(known.isEnabled, known.eventType)) {
            return null;
        }
        Object event = call(known.newEvent, known.factory);
        call(known.begin, event);
        return event;
    }

    public void end(Object event, Object first, Object second) {
        if (event != null) {
            call(type.set, event, 0, first);
            call(type.set, event, 1, second);
            call(type.commit, event);
        }
    }

    private synchronized Type register() {
        try {
            type = type != null ? type : new Type(this);
            return type;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot register an event with JDK Flight Recorder", e);
        }
    }

    private static boolean recorderExists() {
        try {
            return RECORDER_EXISTS != null && (boolean) RECORDER_EXISTS.invokeExact();
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private static MethodHandle findRecorder() {
        try {
            return MethodHandles.publicLookup().unreflect(api("FlightRecorder").getMethod("isInitialized"));
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    private static Class<?> api(String name) throws ClassNotFoundException {
        return Class.forName("jdk.jfr." + name);
    }

    private static Object call(Method method, Object subject, Object... arguments) {
        try {
            return method.invoke(subject, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("JDK Flight Recorder refused " + method, e);
        }
    }

    /** One event as {@code jdk.jfr.EventFactory} knows it. */
    private static final class Type {
        final Method newEvent = api("EventFactory").getMethod("newEvent");
        final Method isEnabled = api("EventType").getMethod("isEnabled");
        final Method begin = api("Event").getMethod("begin");
        final Method set = api("Event").getMethod("set", int.class, Object.class);
        final Method commit = api("Event").getMethod("commit");
        final Object factory;
        final Object eventType;

        Type(FlightEvent event) throws ReflectiveOperationException {
            List<Object> fields = new ArrayList<>();
            for (int i = 0; i < event.fieldNames.length; i++) {
                fields.add(api("ValueDescriptor").getConstructor(Class.class, String.class)
                        .newInstance(event.fieldTypes[i], event.fieldNames[i]));
            }
            List<Object> annotations = Arrays.asList(annotation("Name", "ferrule." + event.label),
                    annotation("Label", "GPU " + event.label), annotation("Category", new String[] {"Ferrule"}),
                    annotation("Threshold", event == COMPILE || event == TRANSLATE ? "0 ms" : THRESHOLD));
            factory = api("EventFactory").getMethod("create", List.class, List.class).invoke(null, annotations, fields);
            eventType = api("EventFactory").getMethod("getEventType").invoke(factory);
        }

        private static Object annotation(String name, Object value) throws ReflectiveOperationException {
            return api("AnnotationElement").getConstructor(Class.class, Object.class).newInstance(api(name), value);
        }
    }
}
