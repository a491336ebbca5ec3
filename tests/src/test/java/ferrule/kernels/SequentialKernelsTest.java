package ferrule.kernels;

import static ferrule.testing.DeviceData.bytes;
import static ferrule.testing.DeviceData.doubles;
import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.longs;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

/** All results are exact. */
class SequentialKernelsTest extends KernelSuite {
    private static final int THREADS = 200;

    SequentialKernelsTest() {
        super("sequential.cu");
    }

    @Test
    void crc32() {
        byte[] messages = randomBytes(THREADS * 37);
        CUdeviceptr out = zeros(THREADS * 4);
        runAll("crc32", upload(messages), 37, out);
        assertArrayEquals(IntStream.range(0, THREADS).map(i -> {
            CRC32 crc = new CRC32();
            crc.update(messages, i * 37, 37);
            return (int) crc.getValue();
        }).toArray(), ints(out, THREADS));
    }

    @Test
    void sha1() throws NoSuchAlgorithmException {
        byte[] messages = randomBytes(THREADS * 32);
        CUdeviceptr digests = zeros(THREADS * 20);
        runAll("sha1", upload(messages), digests);
        ByteBuffer expected = ByteBuffer.allocate(THREADS * 20);
        for (int i = 0; i < THREADS; i++) {
            expected.put(MessageDigest.getInstance("SHA-1").digest(Arrays.copyOfRange(messages, i * 32, i * 32 + 32)));
        }
        assertArrayEquals(expected.array(), bytes(digests, THREADS * 20));
    }

    @Test
    void modularPower() {
        long[] bases = random.longs(32, 0, Long.MAX_VALUE).toArray();
        BigInteger modulus = BigInteger.probablePrime(62, random);
        CUdeviceptr out = zeros(32 * 8);
        run("modularPower", 1, 32, upload(bases), 65_539L, modulus.longValue(), out);
        assertArrayEquals(LongStream.of(bases)
                .map(base -> BigInteger.valueOf(base).modPow(BigInteger.valueOf(65_539), modulus).longValue())
                .toArray(), longs(out, 32));
    }

    @Test
    void bitFacts() {
        long[] values = LongStream.of(randomLongs(THREADS)).map(x -> x >> random.nextInt(64)).toArray();
        CUdeviceptr out = zeros(THREADS * 10 * 8);
        runAll("bitFacts", upload(values), out);
        assertArrayEquals(LongStream.of(values).flatMap(x -> LongStream.of(Long.bitCount(x),
                Long.numberOfLeadingZeros(x), (Long.numberOfTrailingZeros(x) + 1) % 65, Long.reverse(x),
                BigInteger.valueOf(x).multiply(BigInteger.valueOf(x ^ 5)).shiftRight(64).longValue(), x / -7,
                (int) x % 10, (short) x >> 3, (byte) x * (char) x, (long) (float) (x >> 1))).toArray(),
                longs(out, THREADS * 10));
    }

    @Test
    void recurse() {
        int[] values = randomInts(THREADS);
        CUdeviceptr out = zeros(THREADS * 8);
        runAll("recurse", upload(values), out);
        int[] fibonacci = {0, 1, 1, 2, 3, 5, 8, 13};
        assertArrayEquals(IntStream.of(values).flatMap(x -> IntStream.of(
                BigInteger.valueOf(x & 255).gcd(BigInteger.valueOf(360)).intValue(), fibonacci[x & 7])).toArray(),
                ints(out, THREADS * 2));
    }

    @Test
    void median() {
        int[] values = randomInts(THREADS * 9);
        CUdeviceptr out = zeros(THREADS * 4);
        runAll("median", upload(values), out);
        assertArrayEquals(IntStream.range(0, THREADS)
                .map(i -> Arrays.stream(values, i * 9, i * 9 + 9).sorted().toArray()[4]).toArray(), ints(out, THREADS));
    }

    @Test
    void followRecipe() {
        int[] table = random.ints(5, -9999, 9999).toArray();
        double scale = random.nextDouble();
        ByteBuffer recipe = ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN);
        recipe.put(0, (byte) -9).putDouble(8, scale).put(26, (byte) 1);
        IntStream.range(0, 5).forEach(i -> recipe.putShort(16 + 2 * i, (short) table[i]));
        CUdeviceptr out = zeros(25 * 8);
        run("followRecipe", 1, 25, new byte[1], recipe.array(), out);
        assertArrayEquals(IntStream.range(0, 25).mapToDouble(t -> (table[t / 5] - (t / 5 == t % 5 ? 9 : 0)) * -scale)
                .toArray(), doubles(out, 25));
    }

    @Test
    void areas() {
        int[] sizes = random.ints(THREADS, 0, 1024).toArray();
        CUdeviceptr out = zeros(THREADS * 4);
        runAll("areas", upload(sizes), out);
        assertArrayEquals(IntStream.of(sizes).map(size -> size * size / (size % 3 == 0 ? 1 : 2)).toArray(),
                ints(out, THREADS));
    }

    @Test
    void interpret() {
        int[] programs = randomInts(THREADS);
        CUdeviceptr out = zeros(THREADS * 4);
        runAll("interpret", upload(programs), out);
        assertArrayEquals(IntStream.of(programs).map(SequentialKernelsTest::resultOf).toArray(), ints(out, THREADS));
    }

    @Test
    void mixAddressSpaces() {
        int[] initial = random.ints(64, -1000, 1000).toArray();
        CUdeviceptr values = upload(initial);
        run("mixAddressSpaces", 1, 64, values);
        int[] actual = ints(values, 64);
        for (int t = 0; t < 64; t++) {
            int[] places = {5, 100, initial[t]};
            places[t % 3] += places[t / 3 % 3];
            assertEquals(places[2] + 2 * places[0] + 3 * places[1], actual[t], "thread " + t);
        }
    }

    private void runAll(String kernel, Object... arguments) {
        run(kernel, 4, THREADS / 4, arguments);
    }

    private static int resultOf(int program) {
        int value = 1;
        for (int rest = program; rest != 0 && (rest & 15) != 9; rest >>>= 4) {
            int[] outcomes = {~value, value / 2, value + 11, value + 13, value + 5, value + 7, value * 3 - 4, value - 4,
                value ^ "ferrule\0".charAt(value & 7)};
            value = (rest & 15) < outcomes.length ? outcomes[rest & 15] : Math.abs(value);
        }
        return value;
    }
}
