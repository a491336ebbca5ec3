package ferrule.internal.templates;

import ferrule.internal.lambdas.Runner;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The instances that one device has loaded. They close with it. */
public final class Instances {
    public final Runner runner;

    private final Map<Instance, Kernels> loaded = new ConcurrentHashMap<>();

    public Instances(Runner runner) {
        this.runner = runner;
    }

    public Kernels load(Instance instance) {
        Kernels kernels = loaded.get(instance);
        if (kernels == null) {
            kernels = new Kernels(runner.load(instance.unit()));
            loaded.put(instance, kernels);
        }
        return kernels;
    }
}
