package ferrule.recording;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Device;
import ferrule.Fft;
import ferrule.Scope;
import ferrule.testing.HostOnly;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The simulator runs no cuFFT, so an empty array is how a build without a GPU records what an inverse needs. */
@HostOnly
class EmptyInputTest {
    @Test
    void anInverseOfNoSpectraRecordsOneProgramForEachType(@TempDir Path folder) {
        System.setProperty("ferrule.record", folder.toString());
        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            scope.inverseFft(Fft.real(8), scope.floats(0));
            scope.inverseFft(Fft.complex(4, 4), scope.floats(0));
            scope.inverseFft(Fft.complex(8), scope.doubles(0));
        } finally {
            System.clearProperty("ferrule.record");
        }
        assertEquals(2, folder.resolve("META-INF/ferrule").toFile().list().length);
    }
}
