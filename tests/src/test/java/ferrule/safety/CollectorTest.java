package ferrule.safety;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectorTest {
    @ParameterizedTest
    @ValueSource(strings = {"G1", "Parallel", "Z"})
    void asynchronousWorkNeverRefersToMemoryThatMovesOrGoes(String collector) {
        Child.Result result = ChildJvm.of(CollectorScenarios.class).option("-XX:-UseSerialGC")
                .option("-XX:+Use" + collector + "GC").option("-Xmx64m").run();
        assumeFalse(result.output.contains("Could not create the Java Virtual Machine"),
                "this JVM lacks the collector");
        result.exitsWith(0).has("all scenarios passed");
    }
}
