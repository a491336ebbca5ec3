package ferrule.coverage;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.TestDevice;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Keeps the calls of tests that pass and drops the others. It does nothing without {@link CoverageAgent}. */
public final class CoverageListener implements TestExecutionListener {
    private boolean firstOfRun;

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        firstOfRun = Recording.isOn() && Recording.file().toFile().length() == 0;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (!Recording.isOn()) {
            return;
        }
        if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            Recording.keepPending();
        } else {
            Recording.dropPending();
            Recording.append(Collections.singleton("failed " + test.getUniqueId()));
        }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        if (firstOfRun) {
            Recording.append(functions());
            Recording.append(Collections.singleton(device()));
            Recording.dropPending();
        }
    }

    private static Set<String> functions() {
        Set<String> lines = new TreeSet<>();
        for (String className : Recording.API_CLASSES) {
            ReflectionSupport.tryToLoadClass(className).ifSuccess(type -> {
                for (Method method : type.getMethods()) {
                    if (Recording.isFunction(method.getName())) {
                        lines.add("function " + Recording.label(className, method.getName()));
                    }
                }
            });
        }
        return lines;
    }

    private static String device() {
        cuInit(0);
        byte[] name = new byte[256];
        cuDeviceGetName(name, name.length, TestDevice.device());
        int[] version = new int[1];
        cuDriverGetVersion(version);
        return (TestDevice.isGpu() ? "gpu " : "simulator ") + new String(name, StandardCharsets.UTF_8).trim()
                + ", CUDA " + version[0] / 1000 + "." + version[0] % 1000 / 10 + " driver";
    }
}
