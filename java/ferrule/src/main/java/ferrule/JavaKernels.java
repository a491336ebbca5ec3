package ferrule;

import ferrule.internal.lambdas.Runner;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.templates.Instances;
import ferrule.internal.translate.Form;
import java.util.Objects;
import java.util.function.BiFunction;
import jcuda.CudaException;

/** One device's kernels that are written in Java. */
final class JavaKernels extends Runner {
    /** A race only looks the programs up again. */
    private volatile Instances instances;

    JavaKernels(Resource device, int capability) {
        super(device, capability, new Rejection());
    }

    /** A method reference would cost a JVM's first launch two milliseconds. */
    private static final class Rejection implements BiFunction<Integer, String, CudaException> {
        @Override
        public CudaException apply(Integer status, String log) {
            return new CompileException(status, log);
        }
    }

    Instances instances() {
        if (instances == null) {
            instances = new Instances(this);
        }
        return instances;
    }

    String source(Body body) {
        return source(body instanceof Body.OfInt ? Form.INTS : body instanceof Body.OfLong ? Form.LONGS
                : body instanceof Body.Of2D ? Form.RECTANGLE : body instanceof Body.Of3D ? Form.BOX : Form.GRID, body);
    }

    void launch(Queue scope, Grid grid, Body.OfGrid body) {
        Objects.requireNonNull(grid, "grid").requireFitForJava();
        launch(scope, new Layout() {
            @Override
            public double threads() {
                return grid.threadsInBlock();
            }

            @Override
            public int[] shapeFor(Launcher kernel) {
                return grid.shapeFor(kernel);
            }
        }, body);
    }

    @Override
    public boolean isDeviceArray(Object value) {
        return value instanceof CudaArray;
    }

    @Override
    protected Memory memoryOf(Object deviceArray) {
        return ((CudaArray<?>) deviceArray).memory;
    }

    @Override
    protected long lengthOf(Object deviceArray) {
        return ((CudaArray<?>) deviceArray).length();
    }

    @Override
    protected RuntimeException refused(String message) {
        return new UnsupportedKernelException(message);
    }
}
