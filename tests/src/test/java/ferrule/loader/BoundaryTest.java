package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.Bridge;
import ferrule.internal.loader.CudaLibrary;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import jcuda.LogLevel;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

/** Panics and log records on their way from Rust to Java. */
class BoundaryTest {
    private static void callNative(String name, String argument) throws Throwable {
        Bridge.outcome().require();
        Method method = Class.forName("ferrule.internal.loader.LoaderNative").getDeclaredMethod(name, String.class);
        method.setAccessible(true);
        try {
            method.invoke(null, argument);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    @Test
    void aPanicArrivesAsAnExceptionAndTheNextCallWorks() {
        for (int round = 0; round < 2; round++) {
            String message = "on purpose \u00e9 " + round;
            RuntimeException thrown = assertThrows(RuntimeException.class, () -> callNative("panicOnPurpose", message));
            assertEquals("Ferrule's native library failed, which is a bug in Ferrule: " + message, thrown.getMessage());
            assertEquals(0, JCudaDriver.cuInit(0));
        }
    }

    @Test
    void aFailedJniCallArrivesAsAnException() {
        assertTrue(CudaLibrary.DRIVER.hasSymbol("cuInit"));
        assertThrows(RuntimeException.class, () -> CudaLibrary.DRIVER.hasSymbol(null));
        assertFalse(CudaLibrary.DRIVER.hasSymbol("cuNoSuchFunction"));
    }

    @Test
    void recordsFromANativeThreadFollowTheLogLevel() throws Throwable {
        List<String> records = new CopyOnWriteArrayList<>();
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                records.add(record.getLevel().getName() + " " + record.getMessage());
                throw new IllegalStateException("a broken handler must not reach native code");
            }

            @Override
            public void flush() {
            }

            @Override
            public void close() {
            }
        };
        Logger logger = Logger.getLogger("ferrule");
        logger.addHandler(handler);
        try {
            JCudaDriver.setLogLevel(LogLevel.LOG_ERROR);
            callNative("warnFromNativeThread", "hidden");
            JCudaDriver.setLogLevel(LogLevel.LOG_WARNING);
            callNative("warnFromNativeThread", "shown {0} \ud83d\ude00");
        } finally {
            logger.removeHandler(handler);
        }
        assertEquals(Collections.singletonList("WARNING shown {0} \ud83d\ude00"), records);
    }
}
