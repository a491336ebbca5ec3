package ferrule.examples;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.FloatArray;
import ferrule.Grid;
import ferrule.Kernel;
import ferrule.Scope;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Scanner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import jcuda.CudaException;

/**
 * An HTTP service that scores a query against a table on the GPU. All requests read the one table, and each has a scope
 * of its own. It needs NVRTC.
 */
public final class ScoringServer implements AutoCloseable {
    private static final String SOURCE = "__global__ void score(int rows, int width, const float *table,"
            + "        const float *query, float *scores) {"
            + "  int row = blockIdx.x * blockDim.x + threadIdx.x;"
            + "  for (int i = 0; row < rows && i < width; i++) scores[row] += table[row * width + i] * query[i]; }";
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Device gpu = Device.open();
    private final Kernel score = gpu.compile(SOURCE).kernel("score");
    // On Java 21 and later, Executors.newVirtualThreadPerTaskExecutor() serves as well.
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final DeviceArray<float[]> table;
    private final int rows;
    private final int width;
    private final HttpServer server;

    /** Serves on a free port of this machine's loopback address. */
    ScoringServer(float[] values, int width) throws IOException {
        this.table = gpu.copyOf(values);
        this.rows = values.length / width;
        this.width = width;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/score", this::handle);
        server.setExecutor(threads);
        server.start();
    }

    private float[] scores(float[] query) throws InterruptedException, TimeoutException {
        try (Scope scope = gpu.scope("score")) {
            FloatArray scores = scope.floats(rows);
            score.launch(scope, Grid.covering(rows), rows, width, table, scope.copyOf(query), scores);
            if (!scope.await(PATIENCE)) {
                throw new TimeoutException("The GPU is too busy");
            }
            return scores.toArray();
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try {
            reply(exchange, 200, Arrays.toString(scores(parse(exchange.getRequestURI().getQuery()))));
        } catch (IllegalArgumentException e) {
            reply(exchange, 400, e.getMessage());
        } catch (InterruptedException | TimeoutException | CudaException e) {
            reply(exchange, 503, e.toString());
        }
    }

    private float[] parse(String text) {
        String[] numbers = text == null ? new String[0] : text.split(",");
        if (numbers.length != width) {
            throw new IllegalArgumentException("A query has " + width + " numbers");
        }
        float[] query = new float[width];
        for (int i = 0; i < width; i++) {
            query[i] = Float.parseFloat(numbers[i]);
        }
        return query;
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
        exchange.sendResponseHeaders(status, body.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(body);
        }
    }

    /** Asks this server, as a client would. */
    String ask(String query) throws IOException {
        String host = server.getAddress().getHostString();
        URI address = URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort() + "/score?" + query);
        try (Scanner answer = new Scanner(address.toURL().openConnection(Proxy.NO_PROXY).getInputStream(), "UTF-8")) {
            return answer.nextLine();
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        gpu.close();
    }

    public static void main(String[] args) throws IOException {
        try (ScoringServer server = new ScoringServer(new float[] {1, 0, 0, 1, 1, 1}, 2)) {
            System.out.println(server.ask("2,3")); // [2.0, 3.0, 5.0]
            System.out.println(server.gpu.memoryUsage());
        }
    }
}
