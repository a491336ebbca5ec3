package ferrule.cudnn;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnCTCGradMode.CUDNN_CTC_ZERO_OOB_GRADIENTS;
import static jcuda.jcudnn.cudnnCTCLossAlgo.CUDNN_CTC_LOSS_ALGO_DETERMINISTIC;
import static jcuda.jcudnn.cudnnLossNormalizationMode.CUDNN_LOSS_NORMALIZATION_SOFTMAX;

import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnCTCLossDescriptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The CTC loss and its gradient, against a sum over every path in plain Java. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class CtcLossTest extends CudnnFixture {
    private static final int STEPS = 4;
    private static final int SYMBOLS = 3;
    private static final int[] SHAPE = {STEPS, 2, SYMBOLS};
    private static final String[] TEXTS = {"12", "221"};
    private static final int[] LABELS = {1, 2, 2, 2, 1};
    private static final int[] LABEL_LENGTHS = {2, 3};
    private static final int[] INPUT_LENGTHS = {STEPS, STEPS};

    private cudnnCTCLossDescriptor loss;
    private Tensor x;
    private Tensor costs;
    private Tensor gradients;

    @BeforeEach
    void prepare() {
        loss = owned(new cudnnCTCLossDescriptor(), JCudnn::cudnnCreateCTCLossDescriptor,
                JCudnn::cudnnDestroyCTCLossDescriptor);
        cudnnSetCTCLossDescriptor_v9(loss, FLOAT, CUDNN_LOSS_NORMALIZATION_SOFTMAX, CUDNN_CTC_ZERO_OOB_GRADIENTS, 3);
        x = random(SHAPE);
        costs = blank(TEXTS.length);
        gradients = blank(SHAPE);
    }

    @Test
    void withLabelsOnTheHost() {
        int algorithm = CUDNN_CTC_LOSS_ALGO_DETERMINISTIC;
        long bytes = longOf(size -> cudnnGetCTCLossWorkspaceSize(handle, x.descriptor(), x.descriptor(), LABELS,
                LABEL_LENGTHS, INPUT_LENGTHS, algorithm, loss, size));
        cudnnCTCLoss(handle, x.descriptor(), x.memory, LABELS, LABEL_LENGTHS, INPUT_LENGTHS, costs.memory,
                x.descriptor(), gradients.memory, algorithm, loss, space(bytes), bytes);
        assertRight();
    }

    @Test
    void withLabelsOnTheDevice() {
        int algorithm = CUDNN_CTC_LOSS_ALGO_DETERMINISTIC;
        long bytes = longOf(size ->
                cudnnGetCTCLossWorkspaceSize_v8(handle, algorithm, loss, x.descriptor(), x.descriptor(), size));
        cudnnCTCLoss_v8(handle, algorithm, loss, x.descriptor(), x.memory, DeviceData.upload(LABELS),
                DeviceData.upload(LABEL_LENGTHS), DeviceData.upload(INPUT_LENGTHS), costs.memory, x.descriptor(),
                gradients.memory, bytes, space(bytes));
        assertRight();
    }

    @Test
    void theCostsAlone() {
        int algorithm = CUDNN_CTC_LOSS_ALGO_DETERMINISTIC;
        long bytes = longOf(size -> cudnnGetCTCLossWorkspaceSize(handle, x.descriptor(), x.descriptor(), LABELS,
                LABEL_LENGTHS, INPUT_LENGTHS, algorithm, loss, size));
        cudnnCTCLoss(handle, x.descriptor(), x.memory, LABELS, LABEL_LENGTHS, INPUT_LENGTHS, costs.memory,
                x.descriptor(), null, algorithm, loss, space(bytes), bytes);
        costs.assertHolds(costsOf(x.values), "the costs");
    }

    private void assertRight() {
        costs.assertHolds(costsOf(x.values), "the costs");
        gradients.assertHolds(Reference.gradient(CtcLossTest::costsOf, x.values, new double[] {1, 1}), "the gradient");
    }

    private static double[] costsOf(double[] activations) {
        double[] chances = Reference.softmax(activations, ints(STEPS * TEXTS.length, SYMBOLS, 1, 1));
        return Shapes.vector(TEXTS.length, n -> -Math.log(chanceOf(chances, n, "")));
    }

    /** Of all paths that start so and spell the sequence's text, once repeats and then blanks are dropped. */
    private static double chanceOf(double[] chances, int n, String path) {
        if (path.length() == STEPS) {
            return path.replaceAll("(.)\\1+", "$1").replace("0", "").equals(TEXTS[n]) ? 1 : 0;
        }
        return Shapes.sum(SYMBOLS,
                symbol -> Shapes.at(chances, SHAPE, path.length(), n, symbol) * chanceOf(chances, n, path + symbol));
    }
}
