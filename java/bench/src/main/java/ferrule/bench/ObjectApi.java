package ferrule.bench;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Graph;
import ferrule.Grid;
import ferrule.Kernel;
import ferrule.Program;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.openjdk.jmh.runner.RunnerException;

/** Launches, graphs and the program cache of package {@code ferrule}. */
final class ObjectApi {
    private static final int GRAPH_KERNELS = 100;

    private final Results results;
    private final Device device;
    private final Program program;
    private final DeviceStream stream;
    private final DeviceArray<float[]> data;
    private final long rawStream;
    private final long rawData;

    private ObjectApi(Results results, Device device) {
        this.results = results;
        this.device = device;
        program = device.load(Gpu.ptx().getBytes(StandardCharsets.UTF_8));
        stream = device.newStream();
        data = device.copyOf(new float[GRAPH_KERNELS]);
        rawStream = Handles.address(stream.handle());
        rawData = Handles.address(data.pointer());
    }

    static void measure(Results results) throws RunnerException {
        try (Device device = Device.open()) {
            ObjectApi api = new ObjectApi(results, device);
            api.launch4();
            api.launch12();
            api.replay();
            api.cache();
        }
    }

    private void launch4() throws RunnerException {
        Kernel kernel = program.kernel("empty4");
        long function = Handles.address(kernel.handle());
        report("Kernel.launch, 4 arguments", launches()
                .add(Row.NATIVE, count -> Floor.check(Floor.launch4(count, function, rawStream, rawData)))
                .add(Row.FERRULE, count -> {
                    for (int i = 0; i < count; i++) {
                        kernel.launch(stream, Grid.blocks(1).threads(1), 1000 + i, data, data, data);
                    }
                }));
    }

    private void launch12() throws RunnerException {
        Kernel kernel = program.kernel("empty12");
        long function = Handles.address(kernel.handle());
        report("Kernel.launch, 12 arguments", launches()
                .add(Row.NATIVE, count -> Floor.check(Floor.launch12(count, function, rawStream, rawData)))
                .add(Row.FERRULE, count -> {
                    // Past the small integers whose boxes Java keeps.
                    for (int i = 1000; i < 1000 + count; i++) {
                        kernel.launch(stream, Grid.blocks(1).threads(1), i, i, i, 1f, 2f, 3f,
                                data, data, data, data, data, data);
                    }
                }));
    }

    private static Contest launches() {
        return new Contest(SmallCalls.LAUNCH_BURST, 100, SmallCalls.LAUNCH_ROUNDS);
    }

    private void report(String work, Contest launches) throws RunnerException {
        results.add(new Row(work, Row.NATIVE, Target.times(1.10), launches.compiled().medians()));
    }

    /** Both sides wait for the last kernel. */
    private void replay() throws RunnerException {
        Kernel add = program.kernel("add");
        long function = Handles.address(add.handle());
        Graph graph = device.capture(captured -> {
            for (int i = 0; i < GRAPH_KERNELS; i++) {
                add.launch(captured, Grid.blocks(1).threads(1), i, data, data, data);
            }
        });
        String loop = "native loop";
        Contest contest = new Contest(1, 100, 200)
                .add(loop, once -> {
                    Floor.check(Floor.launch4(GRAPH_KERNELS, function, rawStream, rawData));
                    stream.synchronize();
                })
                .add(Row.FERRULE, once -> {
                    graph.launch(stream);
                    stream.synchronize();
                });
        results.add(new Row("Graph.launch, 100 small kernels", loop, Target.times(1), contest.medians()));
    }

    private void cache() throws RunnerException {
        String source = Gpu.resource("multiply.cu");
        try {
            device.compile(source).close();
        } catch (UnsatisfiedLinkError e) {
            results.notRun("the program cache", e.getMessage().split("\n")[0]);
            return;
        }
        String compiling = "compiling";
        Contest contest = new Contest(1, 2, 9)
                .add(compiling, once -> open(source + "// " + UUID.randomUUID(), false))
                .add(Row.FERRULE, once -> open(source, true));
        results.add(new Row("Device.compile, cached", compiling, Target.rate(10), contest.medians()));
    }

    /** The program is closed with the device. */
    private void open(String source, boolean cached) {
        Program compiled = device.compile(source);
        compiled.kernel("multiply");
        if (compiled.isFromCache() != cached) {
            throw new IllegalStateException("the cache " + (cached ? "missed" : "hit") + " against expectation");
        }
    }
}
