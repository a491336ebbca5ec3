package ferrule.internal.lambdas;

import ferrule.internal.core.Daemons;
import ferrule.internal.objects.Queue;
import ferrule.internal.system.Logging;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** A JVM's first launch is mostly the loading of classes, so other cores do that while its body is being translated. */
final class WarmUp implements Runnable, Supplier<Void> {
    private static final int FEWEST_CORES = 4;
    /** For each thread, classes below {@code ferrule.internal} in the order of their use. */
    private static final String[] CLASSES = {
        "translate.Wire translate.Node translate.LambdaClass translate.ReflectionNative translate.Node$Kind"
            + " translate.TranslatorNative translate.FieldReader compile.Unit core.Texts translate.Guard"
            + " translate.FaultSites translate.FaultSites$Site translate.FaultSites$Part translate.Captured",
        "translate.Translation$Pass lambdas.Captures lambdas.PlainArrays lambdas.PlainArrays$Piece lambdas.Launch"
            + " lambdas.Entries lambdas.Programs$Slot compile.SelfContained compile.ProgramCache compile.CacheEntry"
            + " compile.Compiled compile.RecordingSearch compile.RecordingKey compile.Recording",
        "objects.Code driver.code.ModuleCalls core.Strings objects.Launcher driver.launch.FunctionCalls"
            + " lambdas.PlainArrays$Together"};
    /** A race only warms up twice. */
    private static boolean done;

    private final Semaphore finished = new Semaphore(0);
    private final String classes;
    private final Queue scope;

    private WarmUp(String classes, Queue scope) {
        this.classes = classes;
        this.scope = scope;
    }

    /** Returns null, or what the caller must {@link #await} before its scope can close. */
    static WarmUp start(Queue scope) {
        if (done) {
            return null;
        }
        done = true;
        if (Runtime.getRuntime().availableProcessors() < FEWEST_CORES) {
            return null;
        }
        for (String classes : CLASSES) {
            Daemons.create(new WarmUp(classes, null), "Ferrule warm-up").start();
        }
        WarmUp inScope = new WarmUp(null, scope);
        Daemons.create(inScope, "Ferrule warm-up").start();
        return inScope;
    }

    void await() {
        finished.acquireUninterruptibly();
    }

    @Override
    public void run() {
        try {
            if (scope == null) {
                loadClasses();
            } else {
                scope.resource.callBlocking(this);
                scope.faults();
            }
        } catch (ClassNotFoundException | IOException | RuntimeException e) {
            Logging.debug("The warm-up for kernels in Java ended early: " + e);
        } finally {
            finished.release();
        }
    }

    private void loadClasses() throws ClassNotFoundException, IOException {
        if (classes.equals(CLASSES[CLASSES.length - 1])) {
            // These are needed last, and the classes that read a jar's resources first.
            readResource();
        }
        for (String name : classes.split(" ")) {
            // This verifies the class, but does not initialize it, which could deadlock.
            Class.forName("ferrule.internal.".concat(name), false, getClass().getClassLoader()).getConstructors();
        }
    }

    private void readResource() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("WarmUp.class")) {
            if (in != null) {
                in.read();
            }
        }
    }

    /** A driver call that does nothing. */
    @Override
    public Void get() {
        return null;
    }
}
