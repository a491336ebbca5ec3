package ferrule.internal.transfer;

import ferrule.internal.core.NativeMemory;

/** The two floating-point formats of 16 bits. Narrowing rounds to the nearest value, ties to even, as the GPU does. */
public enum Half {
    FLOAT16 {
        @Override
        public short toBits(float value) {
            int bits = Float.floatToRawIntBits(value);
            int magnitude = bits & 0x7FFF_FFFF;
            int half;
            if (magnitude >= 0x4780_0000) {
                half = magnitude > INFINITY ? 0x7E00 : 0x7C00;
            } else if (magnitude < 0x3880_0000) {
                // Adding a half leaves the smallest subnormal in the last place, and the CPU rounds.
                half = Float.floatToRawIntBits(Math.abs(value) + 0.5f) - 0x3F00_0000;
            } else {
                half = magnitude - EXPONENT_SHIFT + 0xFFF + (magnitude >> 13 & 1) >> 13;
            }
            return (short) (bits >>> 16 & 0x8000 | half);
        }

        @Override
        public float toFloat(short bits) {
            int magnitude = bits & 0x7FFF;
            int wide = magnitude >= 0x7C00 ? INFINITY | magnitude << 13
                    : magnitude < 0x400 ? Float.floatToRawIntBits(magnitude * 0x1p-24f)
                    : (magnitude << 13) + EXPONENT_SHIFT;
            return Float.intBitsToFloat((bits & 0x8000) << 16 | wide);
        }
    },
    BFLOAT16 {
        @Override
        public short toBits(float value) {
            int bits = Float.floatToRawIntBits(value);
            return (short) (Float.isNaN(value) ? bits >>> 16 | 0x40 : bits + 0x7FFF + (bits >> 16 & 1) >>> 16);
        }

        @Override
        public float toFloat(short bits) {
            return Float.intBitsToFloat(bits << 16);
        }
    };

    private static final int INFINITY = 0x7F80_0000;
    /** The difference of the two exponents' biases, in a float's place. */
    private static final int EXPONENT_SHIFT = 127 - 15 << 23;
    /** Elements that are converted at a time, and stay in the cache. */
    private static final int BATCH = 4096;

    public abstract short toBits(float value);

    public abstract float toFloat(short bits);

    /** The values as this format's bits. */
    public HostData converting(float[] values) {
        return (toNative, offset, address, bytes) -> {
            short[] batch = new short[Math.min(BATCH, bytes / 2)];
            for (int done = 0; done < bytes / 2; done += batch.length) {
                int count = Math.min(batch.length, bytes / 2 - done);
                int first = (int) (offset / 2) + done;
                if (toNative) {
                    for (int i = 0; i < count; i++) {
                        batch[i] = toBits(values[first + i]);
                    }
                    NativeMemory.fromArray(address + 2L * done, batch, 0, 2L * count);
                } else {
                    NativeMemory.toArray(batch, 0, address + 2L * done, 2L * count);
                    for (int i = 0; i < count; i++) {
                        values[first + i] = toFloat(batch[i]);
                    }
                }
            }
        };
    }
}
