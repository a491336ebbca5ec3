package ferrule.operations;

import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.Scope;
import ferrule.internal.core.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** Gives each test a scope, on a device that the class's tests share unless one closes it. */
abstract class WithScope {
    static Device gpu;

    Scope scope;
    private final List<CompletableFuture<Void>> stalls = new ArrayList<>();

    @BeforeEach
    void openScope() {
        gpu = gpu != null ? gpu : Device.open();
        scope = gpu.scope();
    }

    @AfterEach
    void closeScope() {
        stalls.forEach(stall -> stall.complete(null));
        scope.close();
    }

    @AfterAll
    static void closeDevice() {
        if (gpu != null) {
            gpu.close();
            gpu = null;
        }
    }

    /** Keeps a scope's work from running until the future is completed. */
    CompletableFuture<Void> stall(Scope stalled) {
        CompletableFuture<Void> stall = new CompletableFuture<>();
        stalls.add(stall);
        stalled.run(stream -> cuLaunchHostFunc(stream, data -> stall.join(), null));
        return stall;
    }

    static void eventually(BooleanSupplier condition) {
        assertTimeoutPreemptively(Duration.ofSeconds(10), () -> Waits.until(condition, 1_000_000));
    }

    static void assertRefused(Class<? extends Throwable> type, String words, Executable call) {
        String message = assertThrows(type, call).getMessage();
        assertTrue(message.contains(words), message);
    }

    static void assertWrong(String words, Executable call) {
        assertRefused(IllegalArgumentException.class, words, call);
    }
}
