package ferrule.objects;

import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Kernel;
import ferrule.Scope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

/** Random work in many scopes and a stream, some of it slow, must give what the same work gives in a row on the CPU. */
class OrderingPropertyTest {
    private static final String SOURCE = String.join("\n",
            "extern \"C\" __global__ void mix(int *to, const int *from, int salt, int delay) {",
            "    int before = *(volatile int *) to;",
            "    for (long long start = clock64(); clock64() - start < delay;) {}",
            "    *to = before * 31 + *(volatile const int *) from + salt;",
            "}");
    private static final int STEPS = 400;
    /** Some arrays are large enough for staged copies. */
    private static final int[] LENGTHS = {1, 1, 1, 20_000, 70_000};

    private static final class Cell {
        final DeviceArray<int[]> array;
        final Scope owner;
        int value;

        Cell(DeviceArray<int[]> array, Scope owner, int value) {
            this.array = array;
            this.owner = owner;
            this.value = value;
        }

        void verify(String where) {
            assertEquals(value, array.toArray()[0], where);
        }
    }

    public static void main(String[] args) {
        new OrderingPropertyTest().anyInterleavingGivesTheResultOfProgramOrder();
    }

    @Test
    void anyInterleavingGivesTheResultOfProgramOrder() {
        try (Device gpu = Device.open()) {
            Kernel mix = gpu.compile(SOURCE).kernel("mix");
            for (int seed = 0; seed < 12; seed++) {
                try (Device device = Device.open()) {
                    run(device, mix, new Random(seed), "seed " + seed);
                }
            }
            gpu.trimMemory();
            assertEquals(0, gpu.memoryUsage().inUse() + gpu.memoryUsage().pinnedInUse());
        }
    }

    private static void run(Device gpu, Kernel mix, Random random, String seed) {
        List<Scope> scopes = new ArrayList<>(Arrays.asList(gpu.scope(), gpu.scope(), gpu.scope(), gpu.scope()));
        DeviceStream older = gpu.newStream();
        List<Cell> cells = new ArrayList<>();
        for (int step = 0; step < STEPS; step++) {
            Scope scope = scopes.get(random.nextInt(scopes.size()));
            DeviceStream stream = random.nextInt(5) == 0 ? older : scope.stream();
            int choice = cells.size() < 3 ? 0 : random.nextInt(16);
            Cell cell = cells.isEmpty() ? null : cells.get(random.nextInt(cells.size()));
            Cell other = cells.isEmpty() ? null : cells.get(random.nextInt(cells.size()));
            int salt = random.nextInt();
            if (choice < 2) {
                cells.add(create(gpu, scope, random));
            } else if (choice == 2) {
                cells.remove(cell);
                cell.array.close();
            } else if (choice == 3) {
                cells.removeIf(each -> each.owner == scope);
                scope.close();
                scopes.set(scopes.indexOf(scope), gpu.scope());
            } else if (choice == 4) {
                cell.verify(seed + ", step " + step);
            } else if (choice == 5) {
                cell.array.fill(stream, cell.value = salt);
            } else if (choice == 6) {
                int[] values = new int[(int) cell.array.length()];
                values[0] = cell.value = salt;
                cell.array.copyFrom(values);
            } else if (choice == 7) {
                cell.value = salt;
                scope.run(raw -> JCudaDriver.cuMemsetD32Async(cell.array.pointer(), salt, 1, raw));
            } else if (choice == 8 && cell != other) {
                cell.array.slice(0, 1).copyFrom(stream, other.array.slice(0, 1));
                cell.value = other.value;
            } else {
                mix.launch(stream, OnDevice.ONE, cell.array, other.array, salt, random.nextInt(4) == 0 ? 500_000 : 0);
                cell.value = cell.value * 31 + other.value + salt;
            }
        }
        cells.forEach(cell -> cell.verify(seed + ", at the end"));
    }

    private static Cell create(Device gpu, Scope scope, Random random) {
        int length = LENGTHS[random.nextInt(LENGTHS.length)];
        int kind = random.nextInt(3);
        return kind == 0 ? new Cell(gpu.allocate(int[].class, length), null, 0)
                : kind == 1 ? new Cell(scope.keep(scope.ints(length)), null, 0)
                : new Cell(scope.ints(length), scope, 0);
    }

    /** The kernel is no atomic update, so any overlap loses one. Each thread takes the two arrays in its own order. */
    @Test
    void threadsThatShareArraysNeitherOverlapNorDeadlock() {
        try (Device gpu = Device.open()) {
            Kernel both = gpu.compile("__global__ void both(volatile int *a, volatile int *b) { int x = *a, y = *b;"
                    + " for (long long t = clock64(); clock64() - t < 20000;) {} *a = x + 1; *b = y + 1;"
                    + " }").kernel("both");
            List<DeviceArray<int[]>> pair = Arrays.asList(gpu.allocate(int[].class, 1), gpu.allocate(int[].class, 1));
            ExecutorService threads = Executors.newCachedThreadPool();
            IntStream.range(0, 6).mapToObj(thread -> CompletableFuture.runAsync(() -> {
                for (int i = 0; i < 100; i++) {
                    try (Scope scope = gpu.scope()) {
                        both.launch(scope, OnDevice.ONE, pair.get(thread % 2), pair.get(1 - thread % 2));
                        both.launch(scope, OnDevice.ONE, pair.get(thread % 2), scope.ints(1));
                    }
                }
            }, threads)).collect(Collectors.toList()).forEach(CompletableFuture::join);
            threads.shutdown();
            pair.forEach(array -> assertArrayEquals(new int[] {900}, array.toArray()));
        }
    }
}
