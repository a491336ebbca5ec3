package ferrule.testing;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** The condition behind {@link NeedsGpu}. */
final class GpuCondition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), NeedsGpu.class)
                .filter(annotation -> !TestDevice.isGpu())
                .map(annotation -> ConditionEvaluationResult.disabled("needs a GPU: " + annotation.value()))
                .orElse(ConditionEvaluationResult.enabled("the device can run it"));
    }
}
