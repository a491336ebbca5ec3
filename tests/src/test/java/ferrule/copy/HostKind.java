package ferrule.copy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import jcuda.Pointer;

/** The kinds of host memory that are staged. */
enum HostKind {
    BYTES, CHARS, SHORTS, INTS, FLOATS, LONGS, DOUBLES, DIRECT_BUFFER;

    /** Host memory, and a way to read it that does not involve Ferrule. */
    static final class Memory {
        final Pointer pointer;
        private final int size;
        private final Consumer<ByteBuffer> readInto;

        private Memory(Pointer pointer, int size, Consumer<ByteBuffer> readInto) {
            this.pointer = pointer;
            this.size = size;
            this.readInto = readInto;
        }

        byte[] bytes() {
            ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
            readInto.accept(bytes);
            return bytes.array();
        }
    }

    /** The length of {@code contents} is a multiple of eight. */
    Memory holding(byte[] contents) {
        int size = contents.length;
        ByteBuffer source = ByteBuffer.wrap(contents).order(ByteOrder.nativeOrder());
        switch (this) {
            case BYTES:
                byte[] bytes = contents.clone();
                return new Memory(Pointer.to(bytes), size, target -> target.put(bytes));
            case CHARS:
                char[] chars = new char[size / 2];
                source.asCharBuffer().get(chars);
                return new Memory(Pointer.to(chars), size, target -> target.asCharBuffer().put(chars));
            case SHORTS:
                short[] shorts = new short[size / 2];
                source.asShortBuffer().get(shorts);
                return new Memory(Pointer.to(shorts), size, target -> target.asShortBuffer().put(shorts));
            case INTS:
                int[] ints = new int[size / 4];
                source.asIntBuffer().get(ints);
                return new Memory(Pointer.to(ints), size, target -> target.asIntBuffer().put(ints));
            case FLOATS:
                float[] floats = new float[size / 4];
                source.asFloatBuffer().get(floats);
                return new Memory(Pointer.to(floats), size, target -> target.asFloatBuffer().put(floats));
            case LONGS:
                long[] longs = new long[size / 8];
                source.asLongBuffer().get(longs);
                return new Memory(Pointer.to(longs), size, target -> target.asLongBuffer().put(longs));
            case DOUBLES:
                double[] doubles = new double[size / 8];
                source.asDoubleBuffer().get(doubles);
                return new Memory(Pointer.to(doubles), size, target -> target.asDoubleBuffer().put(doubles));
            default:
                ByteBuffer direct = ByteBuffer.allocateDirect(size);
                direct.duplicate().put(contents);
                return new Memory(Pointer.to(direct), size, target -> target.put(direct.duplicate()));
        }
    }
}
