package ferrule.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * A process that runs an {@link Operation} when it is asked to, and leaves the GPU idle otherwise. One that fails or
 * hangs is replaced, because a fault on the GPU spoils a process for good.
 *
 * <p>A request is a line with the operation, the number of elements and a number of calls. The process makes the input,
 * and calls the operation once. For 0 calls it answers with the result's length and up to {@link #SAMPLES} evenly
 * spaced elements. Otherwise it answers with the nanoseconds for that many more calls and one wait. An answer's line
 * starts with {@code ok}, {@code absent} or {@code failed}. The process says {@code ok} when it has started, too.
 */
final class Contender {
    static final int SAMPLES = 500;

    private static final int PATIENCE_SECONDS = 30;
    private static final int MOST_CALLS = 1000;
    private static final double TURN_NANOS = 20e6;
    private static final long REHEARSAL_NANOS = 200_000_000;

    final String name;

    private final Callable<ProcessBuilder> build;
    private final Set<Operation> rehearsed = EnumSet.noneOf(Operation.class);
    private final Map<Operation, Trouble> failedRehearsals = new EnumMap<>(Operation.class);
    private ProcessBuilder command;
    private Trouble cannotStart;
    private Process process;
    private BlockingQueue<String> answers;

    /** Why there is no answer. */
    static final class Trouble extends Exception {
        private static final long serialVersionUID = 1;

        /** The host lacks something, and nothing is broken. */
        final boolean isAbsence;

        Trouble(boolean isAbsence, String why) {
            super(why);
            this.isAbsence = isAbsence;
        }
    }

    /** {@code build} is called once, at the first request. */
    Contender(String name, Callable<ProcessBuilder> build) {
        this.name = name;
        this.build = build;
    }

    /** Gets the operation's kernels compiled, and its host code too. */
    void rehearse(Operation operation, int length) throws Trouble, InterruptedException {
        if (failedRehearsals.containsKey(operation)) {
            throw failedRehearsals.get(operation);
        }
        if (rehearsed.contains(operation)) {
            return;
        }
        try {
            int calls = callsInTurn(operation, length);
            for (long start = System.nanoTime(); System.nanoTime() - start < REHEARSAL_NANOS;) {
                calls = callsInTurn(nanosEach(operation, length, calls));
            }
            rehearsed.add(operation);
        } catch (Trouble e) {
            failedRehearsals.put(operation, e);
            throw e;
        }
    }

    double[] result(Operation operation, int length) throws Trouble, InterruptedException {
        return ask(operation, length, 0);
    }

    /** So many that the wait at the end hardly counts. */
    int callsInTurn(Operation operation, int length) throws Trouble, InterruptedException {
        return callsInTurn(nanosEach(operation, length, 1));
    }

    private static int callsInTurn(double nanosEach) {
        return (int) Math.min(MOST_CALLS, Math.ceil(TURN_NANOS / nanosEach));
    }

    double nanosEach(Operation operation, int length, int calls) throws Trouble, InterruptedException {
        return ask(operation, length, calls)[0] / calls;
    }

    private double[] ask(Operation operation, int length, int calls) throws Trouble, InterruptedException {
        start();
        try {
            process.getOutputStream().write((operation + " " + length + " " + calls + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            return Arrays.stream(answer().split(" ")).mapToDouble(Double::parseDouble).toArray();
        } catch (IOException | NumberFormatException e) {
            close();
            throw new Trouble(false, e.toString());
        }
    }

    void start() throws Trouble, InterruptedException {
        if (process == null && cannotStart == null) {
            try {
                command = command != null ? command : build.call();
                process = command.redirectInput(ProcessBuilder.Redirect.PIPE)
                        .redirectOutput(ProcessBuilder.Redirect.PIPE).redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                answers = listenTo(process);
                answer();
            } catch (InterruptedException e) {
                throw e;
            } catch (Exception e) {
                cannotStart = new Trouble(true, e.getMessage());
            }
        }
        if (cannotStart != null) {
            throw cannotStart;
        }
    }

    private static BlockingQueue<String> listenTo(Process process) {
        BlockingQueue<String> answers = new LinkedBlockingQueue<>();
        Thread listener = new Thread(() -> {
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    if (line.matches("(ok|absent|failed)( .*)?")) {
                        answers.add(line);
                    } else {
                        System.out.println(line);
                    }
                }
                answers.add("failed its process ended with status " + process.waitFor());
            } catch (IOException | InterruptedException e) {
                answers.add("failed " + e);
            }
        });
        listener.setDaemon(true);
        listener.start();
        return answers;
    }

    private String answer() throws Trouble, InterruptedException {
        String line = answers.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
        String[] parts = (line != null ? line + " " : "failed no answer in " + PATIENCE_SECONDS + " s").split(" ", 2);
        if (parts[0].equals("ok")) {
            return parts[1].trim();
        }
        if (parts[0].equals("failed")) {
            close();
        }
        throw new Trouble(parts[0].equals("absent"), parts[1].trim());
    }

    /** Waits a while for the process to go, since its kernels would slow the others'. */
    void close() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS);
            process = null;
            rehearsed.clear();
        }
    }
}
