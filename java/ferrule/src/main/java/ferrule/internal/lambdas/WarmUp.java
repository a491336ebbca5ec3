package ferrule.internal.lambdas;

import ferrule.internal.compile.CacheEntry;
import ferrule.internal.compile.Compiled;
import ferrule.internal.compile.SelfContained;
import ferrule.internal.compile.Unit;
import ferrule.internal.core.Daemons;
import ferrule.internal.core.Strings;
import ferrule.internal.core.Texts;
import ferrule.internal.driver.code.ModuleCalls;
import ferrule.internal.driver.launch.FunctionCalls;
import ferrule.internal.faults.Faults;
import ferrule.internal.objects.Code;
import ferrule.internal.objects.Launcher;
import ferrule.internal.translate.Captured;
import ferrule.internal.translate.FaultSites;
import ferrule.internal.translate.Guard;
import ferrule.internal.translate.Translation;
import java.util.concurrent.atomic.AtomicBoolean;

/** Loads the classes that a JVM's first launch needs, on another core, while its body is being translated. */
final class WarmUp implements Runnable {
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private WarmUp() {
    }

    static void start() {
        if (!STARTED.getAndSet(true) && Runtime.getRuntime().availableProcessors() > 1) {
            Daemons.create(new WarmUp(), "Ferrule warm-up").start();
        }
    }

    @Override
    public void run() {
        for (Class<?> type : new Class<?>[] {Unit.class, Texts.class, Translation.class, Guard.class, FaultSites.class,
            Captured.class, PlainArrays.class, Entries.class, SelfContained.class, CacheEntry.class, Compiled.class,
            Code.class, ModuleCalls.class, Strings.class, Launcher.class, FunctionCalls.class, Faults.class}) {
            // These verify the class and load its nested ones, but initialize none, which could deadlock.
            type.getDeclaredFields();
            type.getDeclaredClasses();
        }
    }
}
