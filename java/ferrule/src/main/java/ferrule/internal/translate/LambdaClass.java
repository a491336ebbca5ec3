package ferrule.internal.translate;

import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** The class that the JVM has made for a lambda, which has no class file: the method that it calls. */
final class LambdaClass {
    private static final int MOST_CONSTANTS = 1 << 12;

    final int referenceKind;
    final String owner;
    final String name;
    final String descriptor;

    private LambdaClass(int referenceKind, String owner, String name, String descriptor) {
        this.referenceKind = referenceKind;
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
    }

    static boolean isOne(Class<?> type) {
        return type.isSynthetic() && type.getName().contains("$$Lambda");
    }

    /** {@code index} counts from 0. */
    static Field capture(Class<?> type, int index) throws NoSuchFieldException {
        return type.getDeclaredField("arg$" + (index + 1));
    }

    static int captures(Class<?> type) {
        int count = 0;
        for (Field field : type.getDeclaredFields()) {
            count += field.getName().startsWith("arg$") ? 1 : 0;
        }
        return count;
    }

    static LambdaClass of(Object lambda, ClassFiles classes) throws Unavailable {
        Method writeReplace;
        try {
            writeReplace = lambda.getClass().getDeclaredMethod("writeReplace");
        } catch (NoSuchMethodException notSerializable) {
            return fromConstants(lambda.getClass(), classes);
        }
        SerializedLambda form = (SerializedLambda) ReflectionNative.call(lambda, writeReplace, 0);
        if (form.getCapturedArgCount() != captures(lambda.getClass())) {
            throw new Unavailable("this JVM keeps a lambda's captured values in a way that Ferrule does not know");
        }
        return new LambdaClass(form.getImplMethodKind(), form.getImplClass(), form.getImplMethodName(),
                form.getImplMethodSignature());
    }

    /** Beside its target, such a class calls only its own constructors and the methods that box and unbox. */
    private static LambdaClass fromConstants(Class<?> type, ClassFiles classes) throws Unavailable {
        List<String[]> targets = new ArrayList<>();
        List<String[]> conversions = new ArrayList<>();
        for (String[] member : membersUsedBy(type)) {
            boolean converts = member[0].matches("java/lang/(Boolean|Byte|Short|Character|Integer|Long|Float|Double"
                    + "|Number)") && member[1].matches("valueOf|[a-z]+Value");
            boolean isOwnConstructor = member[1].equals("<init>")
                    && (member[0].equals("java/lang/Object") || member[0].contains("$$Lambda"));
            if (member[2].startsWith("(") && !isOwnConstructor) {
                (converts ? conversions : targets).add(member);
            }
        }
        List<String[]> found = targets.isEmpty() ? conversions : targets;
        if (found.size() != 1 || found.get(0)[0].startsWith("java/lang/invoke/")) {
            throw notSerializable();
        }
        String[] target = found.get(0);
        return new LambdaClass(referenceKind(classes.find(target[0]), target[1], target[2]), target[0], target[1],
                target[2]);
    }

    /** The class, name and descriptor of each field and method in the constant pool. */
    private static List<String[]> membersUsedBy(Class<?> type) throws Unavailable {
        List<String[]> members = new ArrayList<>();
        try {
            Object pool = ReflectionNative.call(type, Class.class.getDeclaredMethod("getConstantPool"), 0);
            Method memberAt = pool.getClass().getMethod("getMemberRefInfoAt", int.class);
            for (int i = 1; i < MOST_CONSTANTS; i++) {
                try {
                    members.add((String[]) ReflectionNative.call(pool, memberAt, i));
                } catch (IllegalArgumentException noMember) {
                    if (String.valueOf(noMember.getMessage()).contains("out of bounds")) {
                        break;
                    }
                }
            }
        } catch (NoSuchMethodException e) {
            throw notSerializable();
        }
        return members;
    }

    private static int referenceKind(Class<?> owner, String name, String descriptor) {
        if (name.equals("<init>")) {
            return MethodHandleInfo.REF_newInvokeSpecial;
        }
        for (Class<?> each = owner; each != null; each = each.getSuperclass()) {
            for (Method method : each.getDeclaredMethods()) {
                if (method.getName().equals(name) && (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0
                        && Wire.descriptor(method.getParameterTypes(), method.getReturnType()).equals(descriptor)) {
                    return Modifier.isStatic(method.getModifiers()) ? MethodHandleInfo.REF_invokeStatic
                            : MethodHandleInfo.REF_invokeSpecial;
                }
            }
        }
        return owner.isInterface() ? MethodHandleInfo.REF_invokeInterface : MethodHandleInfo.REF_invokeVirtual;
    }

    private static Unavailable notSerializable() {
        return new Unavailable("the JVM does not tell what this lambda calls, unless its interface is Serializable");
    }
}
