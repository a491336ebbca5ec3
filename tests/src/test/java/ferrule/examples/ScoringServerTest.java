package ferrule.examples;

import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class ScoringServerTest {
    @Test
    void concurrentRequestsGetTheirOwnScoresAndABadOneIsRefused() throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(8);
        try (ScoringServer server = new ScoringServer(new float[] {1, 0, 0, 1, 2, -1}, 2)) {
            List<Future<String>> answers = new ArrayList<>();
            for (int i = 0; i < 64; i++) {
                String query = i + ",3";
                answers.add(clients.submit(() -> server.ask(query)));
            }
            for (int i = 0; i < answers.size(); i++) {
                assertEquals(Arrays.toString(new float[] {i, 3, 2 * i - 3}), answers.get(i).get());
            }
            assertTrue(assertThrows(IOException.class, () -> server.ask("1,x")).getMessage().contains("400"));
        } finally {
            clients.shutdown();
        }
    }
}
