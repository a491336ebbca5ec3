package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jcuda.CudaException;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.function.Executable;

/** Assertions on the status of a driver call while exceptions are on. */
public final class Statuses {
    private Statuses() {
    }

    public static CudaException assertFails(int expected, Executable call) {
        String name = CUresult.stringFor(expected);
        CudaException thrown = assertThrows(CudaException.class, call, name);
        assertTrue(thrown.getMessage().matches("(?s)" + name + "\\b.*"), "expected " + name + ", got " + thrown);
        return thrown;
    }

    /** The message, or the explanation that comes with a bare one. */
    public static String explanation(CudaException thrown) {
        return thrown.getMessage().contains(" ") ? thrown.getMessage() : thrown.getSuppressed()[0].getMessage();
    }
}
