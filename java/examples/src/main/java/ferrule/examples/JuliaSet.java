package ferrule.examples;

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Draws a Julia set with a two-dimensional grid, and writes it to the file given, or to julia.png. */
public final class JuliaSet {
    static final float C_RE = -0.8f;
    static final float C_IM = 0.156f;
    static final float VIEW_WIDTH = 3.3f;
    static final int STEP_LIMIT = 250;
    private static final int WIDTH = 800;
    private static final int HEIGHT = 480;
    private static final int BLOCK_SIDE = 16;

    private JuliaSet() {
    }

    public static void main(String[] args) throws IOException {
        Path file = Paths.get(args.length > 0 ? args[0] : "julia.png").toAbsolutePath();
        int[] colours = Arrays.stream(escapeSteps(WIDTH, HEIGHT)).map(JuliaSet::colour).toArray();
        Files.write(file, Png.encode(colours, WIDTH, HEIGHT));
        System.out.println("Wrote a Julia set of " + WIDTH + " x " + HEIGHT + " pixels to " + file);
    }

    static int[] escapeSteps(int width, int height) throws IOException {
        JCudaDriver.setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);
        try {
            CUmodule module = new CUmodule();
            cuModuleLoadData(module, Resources.text("julia.ptx"));
            CUfunction kernel = new CUfunction();
            cuModuleGetFunction(kernel, module, "julia");

            int[] steps = new int[width * height];
            long bytes = (long) steps.length * Sizeof.INT;
            CUdeviceptr deviceSteps = new CUdeviceptr();
            cuMemAlloc(deviceSteps, bytes);

            Pointer arguments = Pointer.to(
                    Pointer.to(deviceSteps),
                    Pointer.to(new int[] {width}),
                    Pointer.to(new int[] {height}),
                    Pointer.to(new float[] {VIEW_WIDTH / width}),
                    Pointer.to(new float[] {C_RE}),
                    Pointer.to(new float[] {C_IM}),
                    Pointer.to(new int[] {STEP_LIMIT}));
            int columns = (width + BLOCK_SIDE - 1) / BLOCK_SIDE;
            int rows = (height + BLOCK_SIDE - 1) / BLOCK_SIDE;
            cuLaunchKernel(kernel, columns, rows, 1, BLOCK_SIDE, BLOCK_SIDE, 1, 0, null, arguments, null);

            cuMemcpyDtoH(Pointer.to(steps), deviceSteps, bytes);
            return steps;
        } finally {
            // This also releases everything that was made in the context.
            cuCtxDestroy(context);
        }
    }

    /** From night blue, where points escape at once, through rust to pale gold, where they stay. */
    static int colour(int steps) {
        double t = Math.sqrt((double) steps / STEP_LIMIT);
        int red = (int) (255 * Math.min(1, 2.6 * t * t + 0.2 * t));
        int green = (int) (240 * t * t);
        int blue = (int) (40 + 150 * Math.pow(t, 5));
        return red << 16 | green << 8 | blue;
    }
}
