package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.convolution;
import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.testing.Outputs.filled;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.runtime.JCuda.cudaMalloc;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.CudaLibrary;
import ferrule.math.MathFixtures;
import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The installed cuDNN, less one of its files, does not end the process. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class MissingSubLibraryTest {
    @ParameterizedTest
    @ValueSource(strings = {"ops", "adv", "heuristic", "engines_precompiled"})
    void theErrorNamesTheFile(String part, @TempDir Path folder) throws IOException {
        Path installed = Paths.get(CudaLibrary.CUDNN.path());
        Path main = Files.copy(installed, folder.resolve(installed.getFileName()));
        for (File file : installed.toRealPath().getParent().toFile().listFiles()) {
            if (file.getName().matches("(lib)?cudnn_(?!" + part + ").*")) {
                Files.createSymbolicLink(folder.resolve(file.getName()), file.toPath());
            }
        }
        String output = ChildJvm.of(MissingSubLibraryTest.class).property("ferrule.cudnn", main).output();
        // The system's search may offer cuDNN an engine from another folder.
        boolean isEngine = !part.equals("ops") && !part.equals("adv");
        assertTrue(output.matches("(?s).*explained: .*cudnn_" + part + ".*Copy all of cuDNN's files.*")
                || isEngine && output.contains("it works"), output);
    }

    public static void main(String[] arguments) {
        JCudnn.setExceptionsEnabled(true);
        try {
            cudnnHandle handle = filled(new cudnnHandle(), JCudnn::cudnnCreate);
            cudnnTensorDescriptor tensor = tensorDescriptor(CUDNN_DATA_FLOAT, 1, 4, 8, 8);
            Pointer[] memory = {new Pointer(), new Pointer()};
            Arrays.stream(memory).forEach(it -> cudaMalloc(it, 1024));
            Pointer one = Pointer.to(new float[] {1});
            cudnnConvolutionForward(handle, one, tensor, memory[0], filterDescriptor(CUDNN_DATA_FLOAT, 4, 4, 3, 3),
                    memory[0], convolution(CUDNN_DATA_FLOAT, 1, 1), CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, null, 0,
                    one, tensor, memory[1]);
            cudnnAdvVersionCheck();
            System.out.println("it works");
        } catch (UnsatisfiedLinkError | CudaException e) {
            System.out.println("explained: " + e.getMessage());
        }
    }
}
