package ferrule.internal.translate;

import ferrule.internal.translate.Node.Kind;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Answers the translator's questions about one body, and notes each value that it describes as a node. */
final class Interview {
    private static final int CLASS = 0;
    private static final int FIELD = 1;
    private static final int STATIC_FIELD = 2;
    private static final int PART = 3;
    private static final int CONSTANTS = 4;
    /** A table in the source is compared at every launch. */
    private static final int LONGEST_TABLE = 1024;

    final ClassFiles classes = new ClassFiles();
    final List<Node> nodes = new ArrayList<>();

    private final List<Object> values = new ArrayList<>();
    private final DeviceArrays arrays;
    private final boolean withTables;

    Interview(DeviceArrays arrays, boolean withTables) {
        this.arrays = arrays;
        this.withTables = withTables;
    }

    /** Returns the translator's reply. */
    ByteBuffer conduct(Form form, Object body) {
        Wire request = new Wire().u8(form.dimensions).u8(form.index);
        describe(new Node(), body, request);
        return ByteBuffer.wrap(TranslatorNative.translate(request.toBytes(), this));
    }

    /** Called by the bridge. */
    byte[] answer(byte[] question) {
        ByteBuffer in = ByteBuffer.wrap(question);
        Wire out = new Wire();
        int subject = in.get();
        switch (subject) {
            case CLASS:
                classFile(Wire.text(in), out);
                break;
            case FIELD:
            case STATIC_FIELD:
                field(subject == FIELD ? in.getInt() : -1, Wire.text(in), Wire.text(in), Wire.text(in), out);
                break;
            case PART:
                part(in.getInt(), in.getInt(), out);
                break;
            case CONSTANTS:
                constants(Wire.text(in), out);
                break;
            default:
                table(in.getInt(), out);
        }
        return out.toBytes();
    }

    private void classFile(String name, Wire out) {
        try {
            byte[] file = classes.read(name);
            out.flag(true).bytes(file);
        } catch (Unavailable e) {
            out.flag(false).text(e.getMessage());
        }
    }

    private void field(int holder, String owner, String name, String descriptor, Wire out) {
        try {
            Class<?> type = classes.find(owner);
            if (holder < 0) {
                Class.forName(type.getName(), true, type.getClassLoader());
            }
            Field field = type.getDeclaredField(name);
            FieldReader reader = new FieldReader(field);
            if (!Wire.descriptor(field.getType()).equals(descriptor) || reader.isStatic != holder < 0) {
                throw new NoSuchFieldException();
            }
            read(holder, reader, out);
        } catch (Unavailable e) {
            unavailable(e.getMessage(), out);
        } catch (NoSuchFieldException e) {
            unavailable("the JVM hides the field, or the class file has changed since it was loaded", out);
        } catch (ClassNotFoundException | LinkageError e) {
            unavailable("its class cannot be initialized (" + (e.getCause() == null ? e : e.getCause()) + ")", out);
        }
    }

    private void read(int holder, FieldReader field, Wire out) {
        Node node = new Node();
        node.holder = holder;
        node.field = field;
        node.isFixed = field.isFinal() && (holder < 0 || nodes.get(holder).isFixed);
        Object from = holder < 0 ? null : values.get(holder);
        if (field.type == 'L') {
            describe(node, field.reference(from), out);
        } else {
            node.bits = field.bits(from);
            add(node, null, Kind.PRIMITIVE, out).u8(field.type).flag(node.isFixed).i64(node.bits);
        }
    }

    private void part(int holder, int index, Wire out) {
        if (nodes.get(holder).kind == Kind.OBJECTS) {
            Node node = new Node();
            node.holder = holder;
            node.element = index;
            describe(node, node.reference(values.get(holder)), out);
            return;
        }
        try {
            read(holder, new FieldReader(LambdaClass.capture(nodes.get(holder).type, index)), out);
        } catch (NoSuchFieldException e) {
            unavailable("the lambda has no captured value " + index, out);
        }
    }

    private void constants(String name, Wire out) {
        Object[] constants;
        try {
            constants = classes.find(name).getEnumConstants();
        } catch (Unavailable | LinkageError e) {
            constants = null;
        }
        out.i32(constants == null ? 0 : constants.length);
        for (int i = 0; constants != null && i < constants.length; i++) {
            Node node = new Node();
            node.constant = constants[i];
            node.isFixed = true;
            node.type = constants[i].getClass();
            add(node, constants[i], Kind.OBJECT, out).name(node.type);
        }
    }

    private void table(int number, Wire out) {
        Node node = nodes.get(number);
        int length = Array.getLength(values.get(number));
        // A compiler's table for a switch never changes.
        if (!(withTables && length <= LONGEST_TABLE || node.field != null && node.field.field.isSynthetic())) {
            out.flag(false);
            return;
        }
        node.content = Array.newInstance(node.type.getComponentType(), length);
        System.arraycopy(values.get(number), 0, node.content, 0, length);
        out.flag(true).i32(length);
        for (int i = 0; i < length; i++) {
            Object element = Array.get(node.content, i);
            out.i64(element instanceof Float ? Float.floatToRawIntBits((Float) element)
                    : element instanceof Double ? Double.doubleToRawLongBits((Double) element)
                    : element instanceof Boolean ? ((Boolean) element ? 1 : 0) : Array.getLong(node.content, i));
        }
    }

    private void describe(Node node, Object value, Wire out) {
        node.type = value == null ? null : value.getClass();
        try {
            if (value == null) {
                add(node, null, Kind.NULL, out);
            } else if (node.type.isArray()) {
                describeArray(node, value, out);
            } else if (value instanceof String) {
                node.content = value;
                add(node, value, Kind.STRING, out).text((String) value);
            } else if (arrays.isDeviceArray(value)) {
                add(node, value, Kind.DEVICE_ARRAY, out).name(node.type);
            } else {
                classes.add(node.type);
                describeObject(node, value, out);
            }
        } catch (Unavailable e) {
            add(node, value, Kind.UNAVAILABLE, out).text(e.getMessage());
        }
    }

    private void describeArray(Node node, Object value, Wire out) {
        int dimensions = 0;
        Class<?> innermost = node.type;
        for (; innermost.isArray(); innermost = innermost.getComponentType()) {
            dimensions++;
        }
        if (innermost.isPrimitive()) {
            add(node, value, Kind.ARRAY, out).type(innermost).u8(dimensions);
        } else {
            node.bits = Array.getLength(value);
            add(node, value, Kind.OBJECTS, out).name(node.type).i32((int) node.bits);
        }
    }

    private void describeObject(Node node, Object value, Wire out) throws Unavailable {
        if (value instanceof Enum && !nodes.isEmpty()) {
            node.type = ((Enum<?>) value).getDeclaringClass();
            node.bits = ((Enum<?>) value).ordinal();
            add(node, value, Kind.ENUM, out).name(node.type).flag(node.isFixed).i32((int) node.bits);
        } else if (LambdaClass.isOne(node.type)) {
            LambdaClass lambda = LambdaClass.of(value, classes);
            add(node, value, Kind.LAMBDA, out).name(node.type.getInterfaces()[0]).u8(lambda.referenceKind)
                    .text(lambda.owner).text(lambda.name).text(lambda.descriptor).i32(LambdaClass.captures(node.type));
        } else {
            add(node, value, Kind.OBJECT, out).name(node.type);
        }
    }

    /** For a value that cannot even be read. Its node stands for null, and so always fits. */
    private void unavailable(String why, Wire out) {
        add(new Node(), null, Kind.UNAVAILABLE, out).text(why);
    }

    private Wire add(Node node, Object value, Kind kind, Wire out) {
        node.kind = kind;
        nodes.add(node);
        values.add(value);
        return out.i32(nodes.size() - 1).u8(kind.ordinal());
    }
}
