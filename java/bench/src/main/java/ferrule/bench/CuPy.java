package ferrule.bench;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** A Python process that allocates with CuPy when it is its turn, and leaves the GPU idle otherwise. */
final class CuPy implements AutoCloseable {
    static final String NAME = "CuPy";

    private final Process process;
    private final PrintStream commands;
    private final BufferedReader answers;

    CuPy() throws IOException {
        process = new ProcessBuilder("python3", "-c", Gpu.resource("allocations.py"), Gpu.resource("requests.cu"))
                .redirectError(ProcessBuilder.Redirect.INHERIT).start();
        commands = new PrintStream(process.getOutputStream(), true, "UTF-8");
        answers = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    }

    /** Returns the nanoseconds that it took to make and drop this many arrays of zeros. */
    long allocate(int count, long bytes, long busyNanos) throws IOException {
        commands.println(count + " " + bytes + " " + busyNanos);
        String answer = answers.readLine();
        if (answer == null) {
            throw new EOFException("python3 cannot run CuPy");
        }
        return Long.parseLong(answer);
    }

    @Override
    public void close() {
        process.destroy();
    }
}
