package ferrule.objects;

import static org.junit.jupiter.api.Assertions.*;

import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Event;
import ferrule.Kernel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class StreamTest extends OnDevice {
    @Test
    void aCopyWithoutAStreamSeesTheWorkOfEveryStream() throws Exception {
        Kernel add = kernel("add");
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        DeviceStream stream = gpu.newStream();
        CompletableFuture<Void> stall = stall(stream);
        add.launch(stream, ONE, counter, 3);
        CompletableFuture<int[]> read = CompletableFuture.supplyAsync(counter::toArray);
        assertThrows(TimeoutException.class, () -> read.get(100, TimeUnit.MILLISECONDS));
        stall.complete(null);
        assertArrayEquals(new int[] {3}, read.get());
    }

    @Test
    void streamsWaitForEventsStreamsAndTheirOrigin() throws InterruptedException {
        DeviceStream first = gpu.newStream();
        DeviceStream afterEvent = gpu.newStream();
        DeviceStream afterStream = gpu.newStream();
        DeviceStream unrelated = gpu.newStream();
        CompletableFuture<Void> stall = stall(first);
        try (Event event = first.record()) {
            afterEvent.waitFor(event);
        }
        afterStream.waitFor(first);
        Event[] ends = {first.record(), afterEvent.record(), afterStream.record(), first.fork().record()};
        unrelated.record().synchronize();
        Thread.sleep(50);
        for (Event end : ends) {
            assertFalse(end.isDone());
        }
        stall.complete(null);
        gpu.synchronize();
        for (Event end : ends) {
            assertTrue(end.isDone());
        }
    }

    @Test
    void timingOneStreamDoesNotWaitForAThreadThatWaitsForAnother() throws Exception {
        DeviceStream stalled = gpu.newStream();
        DeviceStream free = gpu.newStream();
        CompletableFuture<Void> stall = stall(stalled);
        CompletableFuture<Void> waiting = CompletableFuture.runAsync(stalled::synchronize);
        Thread.sleep(50);
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> free.time(free::synchronize));
        assertFalse(waiting.isDone());
        stall.complete(null);
        waiting.get();
    }

    @Test
    void timeSpansTheWork() {
        DeviceStream stream = gpu.newStream();
        long start = System.nanoTime();
        Duration time = stream.time(() -> {
            stream.synchronize();
            assertDoesNotThrow(() -> Thread.sleep(30));
        });
        assertTrue(time.toMillis() >= 25 && time.toNanos() <= System.nanoTime() - start + 1_000_000, time.toString());
    }

    @Test
    void aContinuationMayCallCudaAndWaitForMoreWork() throws Exception {
        Kernel add = kernel("add");
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        DeviceStream stream = gpu.newStream();
        CompletableFuture<Void> stall = stall(stream);
        add.launch(stream, ONE, counter, 1);
        CompletableFuture<Integer> result = stream.completion().thenApply(done -> {
            add.launch(stream, ONE, counter, 10 * counter.toArray()[0]);
            stream.completion().join();
            int value = counter.toArray()[0];
            gpu.close();
            return value;
        });
        assertFalse(result.isDone());
        stall.complete(null);
        assertEquals(11, result.get(30, TimeUnit.SECONDS));
    }

    @Test
    void closingTheDeviceCompletesEveryFuture() throws Exception {
        Kernel add = kernel("add");
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        List<CompletableFuture<Void>> futures = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            DeviceStream stream = i % 2 == 0 ? gpu.newStream() : gpu.defaultStream();
            add.launch(stream, ONE, counter, 1);
            futures.add(stream.completion());
        }
        gpu.close();
        for (CompletableFuture<Void> future : futures) {
            assertNull(future.get(30, TimeUnit.SECONDS));
        }
    }

    @Test
    void closedStreamsAndEventsAreRefused() {
        DeviceStream stream = gpu.newStream();
        Event event = stream.record();
        stream.close();
        stream.close();
        assertTrue(event.isDone(), "an event outlives its stream");
        event.close();
        event.close();
        assertClosed(stream::synchronize);
        assertClosed(stream::completion);
        assertClosed(stream::fork);
        assertClosed(event::isDone);
        assertClosed(() -> gpu.defaultStream().waitFor(event));
        assertClosed(() -> kernel("add").launch(stream, ONE, 0L, 1));
        gpu.defaultStream().close();
        assertDoesNotThrow(gpu.defaultStream()::synchronize);
    }
}
