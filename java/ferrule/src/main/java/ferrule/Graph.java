package ferrule;

import ferrule.internal.objects.Capture;
import java.util.Objects;
import jcuda.driver.CUgraphExec;

/**
 * Work recorded by {@link Device#capture} or {@link Device#captureScope}, which one call replays for far less than its
 * launches would cost.
 *
 * <p>Numbers are replayed as they were recorded; arrays are used with the content that they have at the time. The graph
 * keeps its arrays and programs alive, so they can be closed before it. That includes those whose pointer, address or
 * handle the capturing code asked for.
 */
public final class Graph implements AutoCloseable {
    private final Capture capture;
    private final DeviceStream defaultStream;

    Graph(Capture capture, DeviceStream defaultStream) {
        this.capture = capture;
        this.defaultStream = defaultStream;
    }

    /** Adds the recorded work to the default stream, and returns without waiting. */
    public void launch() {
        launch(defaultStream);
    }

    /** Adds the recorded work to the stream, and returns without waiting. It follows this graph's earlier launches. */
    public void launch(DeviceStream stream) {
        capture.launch(Objects.requireNonNull(stream, "stream").queue);
    }

    /** Returns the executable graph, for {@code jcuda.*} calls. */
    public CUgraphExec handle() {
        return capture.handle();
    }

    /** Destroys the graph, and releases what only the graph kept alive. Launches in flight go on. */
    @Override
    public void close() {
        capture.resource.close();
    }
}
