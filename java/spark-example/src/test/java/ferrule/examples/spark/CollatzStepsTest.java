package ferrule.examples.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;

/** A standalone cluster on the loopback interface: one worker with two simulated GPUs, and an executor JVM for each. */
class CollatzStepsTest {
    private static JavaSparkContext spark;

    @BeforeAll
    static void startCluster(@TempDir Path folder) throws IOException {
        Files.createDirectories(Paths.get(System.getenv("SPARK_HOME"), "jars"));
        Path gpus = Files.write(folder.resolve("gpus.json"), ("[{\"id\": {\"componentName\": \"spark.worker\","
                + " \"resourceName\": \"gpu\"}, \"addresses\": [\"0\", \"1\"]}]").getBytes(UTF_8));
        spark = new JavaSparkContext(new SparkConf().setAppName("test").setMaster("local-cluster[1,2,1024]")
                .set("spark.ui.enabled", "false")
                .set("spark.master.rest.enabled", "false")
                .set("spark.worker.resourcesFile", gpus.toString())
                .set("spark.worker.resource.gpu.amount", "2")
                .set("spark.executor.resource.gpu.amount", "1")
                .set("spark.task.resource.gpu.amount", "1")
                .set("spark.executor.cores", "1")
                .set("spark.executor.memory", "512m")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .set("spark.executor.extraJavaOptions", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1")
                .set("spark.cores.max", "2")
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "120s"));
    }

    @AfterAll
    static void stopCluster() {
        if (spark != null) {
            spark.close();
        }
    }

    private static int steps(long number) {
        return number == 1 ? 0 : 1 + steps(number % 2 == 0 ? number / 2 : 3 * number + 1);
    }

    @Test
    void eachExecutorComputesOnTheGpuThatSparkGaveIt() {
        List<Long> numbers = new ArrayList<>();
        Map<Long, Integer> expected = new TreeMap<>();
        for (long n = 1; n <= 2000; n++) {
            numbers.add(n);
            expected.put(n, steps(n));
        }
        // The first tasks are offered to the two idle executors at once.
        List<Tuple2<List<String>, List<Tuple2<Long, Integer>>>> partitions = CollatzSteps
                .steps(spark.parallelize(numbers, 4)).glom().map(pairs -> new Tuple2<>(Arrays.asList(
                        ManagementFactory.getRuntimeMXBean().getName(),
                        TaskContext.get().resourcesJMap().get("gpu").addresses()[0],
                        Integer.toString(CollatzSteps.assignedDevice().ordinal())), pairs)).collect();

        Map<Long, Integer> actual = new TreeMap<>();
        Map<String, String> gpuByProcess = new TreeMap<>();
        for (Tuple2<List<String>, List<Tuple2<Long, Integer>>> partition : partitions) {
            partition._2().forEach(pair -> actual.put(pair._1(), pair._2()));
            assertEquals(partition._1().get(1), partition._1().get(2), "the device is the one assigned");
            gpuByProcess.put(partition._1().get(0), partition._1().get(2));
        }
        assertEquals(expected, actual);
        assertEquals(2, gpuByProcess.size(), gpuByProcess.toString());
        assertEquals(new HashSet<>(Arrays.asList("0", "1")), new HashSet<>(gpuByProcess.values()));
    }

    @Test
    void aPartitionMayBeEmptyOrLongerThanABatch() {
        assertEquals(1, CollatzSteps.steps(spark.parallelize(Arrays.asList(6L), 3)).count());
        assertEquals(70_000 * steps(4), CollatzSteps.steps(spark.parallelize(Collections.nCopies(70_000, 4L), 1))
                .values().reduce(Integer::sum));
    }

    @Test
    void theProgramFindsTheLongestRun() {
        assertEquals("871 takes 178 steps", CollatzSteps.longest(spark, 1000));
    }
}
