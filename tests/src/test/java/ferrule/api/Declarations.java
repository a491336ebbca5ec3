package ferrule.api;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Writes what reflection finds in the notation of the listings. */
final class Declarations {
    /** The modifiers that a caller can tell apart. */
    private static final int VISIBLE = Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL
            | Modifier.ABSTRACT;

    private Declarations() {
    }

    static String of(Class<?> type) {
        // A class file does not say "static" of a nested class, and "abstract" says nothing of an interface.
        int implied = Modifier.STATIC | (type.isInterface() ? Modifier.ABSTRACT : 0);
        Type parent = type.getGenericSuperclass();
        return modifiers(type.getModifiers() & ~implied) + (type.isInterface() ? "interface " : "class ")
                + type.getName() + (parent == null || parent == Object.class ? "" : " extends " + name(parent));
    }

    /** Constructors, and the fields and methods that the class declares or inherits. */
    static Set<String> ofMembers(Class<?> type) throws IllegalAccessException {
        Set<String> members = new TreeSet<>();
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            members.add(modifiers(constructor.getModifiers()) + type.getName() + parameters(constructor));
        }
        for (Class<?> owner = type; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                members.add(modifiers(method.getModifiers()) + name(method.getGenericReturnType()) + " "
                        + method.getName() + parameters(method));
            }
            for (Field field : owner.getDeclaredFields()) {
                String declaration = modifiers(field.getModifiers()) + name(field.getGenericType()) + " "
                        + field.getName();
                // The listings give no value where it depends on the platform, as for Sizeof.POINTER.
                members.add(declaration + deprecation(field));
                if (declaration.startsWith("public static final") && field.getType().isPrimitive()) {
                    members.add(declaration + " = " + field.get(null) + deprecation(field));
                }
            }
        }
        return members;
    }

    private static String parameters(Executable executable) {
        String types = names(executable.getGenericParameterTypes());
        String thrown = names(executable.getGenericExceptionTypes());
        return "(" + (executable.isVarArgs() ? types.replaceFirst("\\[]$", "...") : types) + ")"
                + (thrown.isEmpty() ? "" : " throws " + thrown) + deprecation(executable);
    }

    private static String modifiers(int modifiers) {
        return Modifier.toString(modifiers & VISIBLE) + " ";
    }

    private static String names(Type[] types) {
        return Arrays.stream(types).map(Declarations::name).collect(Collectors.joining(", "));
    }

    private static String name(Type type) {
        return type.getTypeName().replace("java.lang.", "");
    }

    private static String deprecation(AnnotatedElement element) {
        return element.isAnnotationPresent(Deprecated.class) ? "  [deprecated]" : "";
    }
}
