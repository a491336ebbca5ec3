package ferrule.internal.cudnn;

import ferrule.internal.core.Check;
import jcuda.jcudnn.cudnnSpatialTransformerDescriptor;

/** The memory of a spatial transformer: for each image, a 2 by 3 matrix and two coordinates of every output pixel. */
final class Grids {
    private static final Grids UNKNOWN = new Grids(0, 0);

    private final long gridBytes;
    private final long thetaBytes;

    private Grids(long gridBytes, long thetaBytes) {
        this.gridBytes = gridBytes;
        this.thetaBytes = thetaBytes;
    }

    static void set(cudnnSpatialTransformerDescriptor descriptor, int dataType, int rank, int[] dimensions) {
        long pair = rank == 4 ? 2L * ElementSizes.of(dataType) * dimensions[0] : 0;
        Notes.put(descriptor, new Grids(Check.times(pair, Tensors.product(dimensions, 2, rank)), 3 * pair));
    }

    static long bytes(cudnnSpatialTransformerDescriptor descriptor) {
        return Notes.of(descriptor, Grids.class, UNKNOWN).gridBytes;
    }

    static long thetaBytes(cudnnSpatialTransformerDescriptor descriptor) {
        return Notes.of(descriptor, Grids.class, UNKNOWN).thetaBytes;
    }
}
