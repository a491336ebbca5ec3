package ferrule.pipelines;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.Scope;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** Gives each test a scope, and fails it if a lambda threw and nobody was told. */
abstract class WithScope {
    static Device gpu;
    Scope scope;

    @BeforeAll
    static void openDevice() {
        gpu = Device.open();
    }

    @AfterAll
    static void closeDevice() {
        gpu.close();
    }

    @BeforeEach
    void openScope() {
        scope = gpu.scope();
    }

    @AfterEach
    void closeScope() {
        try (Scope closing = scope) {
            closing.synchronize();
        }
    }

    static <T extends Throwable> T assertFails(Class<T> type, Executable call, String... words) {
        T thrown = assertThrows(type, call);
        for (String word : words) {
            assertTrue(String.valueOf(thrown.getMessage()).contains(word), "no \"" + word + "\" in " + thrown);
        }
        return thrown;
    }
}
