package ferrule.testing;

import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a scope, and fails it if its work failed and nobody was told. */
public abstract class WithScope extends SharedDevice {
    protected Scope scope;

    private final List<CompletableFuture<Void>> stalls = new ArrayList<>();

    @BeforeEach
    protected void openScope() {
        scope = gpu.scope();
    }

    @AfterEach
    protected void closeScope() {
        stalls.forEach(stall -> stall.complete(null));
        try (Scope closing = scope) {
            closing.synchronize();
        }
    }

    /** Keeps a scope's work from running until the future is completed, or the test ends. */
    protected CompletableFuture<Void> stall(Scope stalled) {
        CompletableFuture<Void> stall = new CompletableFuture<>();
        stalls.add(stall);
        stalled.run(stream -> assertEquals(0, cuLaunchHostFunc(stream, data -> stall.join(), null)));
        return stall;
    }
}
