package ferrule.internal.cudnn;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.KeptMemory;
import java.util.LinkedHashMap;
import java.util.Map;
import jcuda.NativePointerObject;
import jcuda.jcudnn.cudnnAttnDescriptor;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;

/**
 * The dropout descriptors to which an RNN's or an attention layer's descriptor points. They may be destroyed first, and
 * their states freed, but then it must not be trained.
 */
final class Dropouts {
    private static final Dropouts NONE = new Dropouts();

    /** By how a message names them. */
    private final Map<String, cudnnDropoutDescriptor> kept = new LinkedHashMap<>();

    private Dropouts() {
    }

    /** Dropping nothing takes no random numbers. */
    static void set(cudnnDropoutDescriptor descriptor, float rate) {
        if (rate == 0) {
            KeptMemory.drop(descriptor);
        }
    }

    /** Dropout comes between layers. */
    static void givenToRnn(cudnnRNNDescriptor rnn, int layers, cudnnDropoutDescriptor dropout) {
        Notes.put(rnn, layers > 1 ? new Dropouts().with("the dropoutDesc of rnnDesc", dropout) : NONE);
    }

    static void givenToAttention(cudnnAttnDescriptor attention, cudnnDropoutDescriptor inner,
            cudnnDropoutDescriptor after) {
        Notes.put(attention, new Dropouts().with("the attnDropoutDesc of attnDesc", inner)
                .with("the postDropoutDesc of attnDesc", after));
    }

    static void check(NativePointerObject owner, boolean isTraining, String function) {
        Dropouts dropouts = isTraining ? Notes.of(owner, Dropouts.class, NONE) : NONE;
        for (Map.Entry<String, cudnnDropoutDescriptor> each : dropouts.kept.entrySet()) {
            Handles.optional(each.getValue(), function, each.getKey());
            KeptMemory.check(each.getValue(), function, each.getKey());
        }
    }

    /** It keeps a copy, since the program may create into its object again. */
    private Dropouts with(String name, cudnnDropoutDescriptor dropout) {
        if (dropout != null) {
            kept.put(name, Handles.copy(dropout, new cudnnDropoutDescriptor()));
        }
        return this;
    }
}
