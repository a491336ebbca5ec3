package ferrule.examples.spark;

import ferrule.Device;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.Scope;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** Counts the Collatz steps of numbers, each partition on the GPU that Spark assigns to its task. */
public final class CollatzSteps {
    /** A partition goes to the GPU in batches, so it need not fit in memory. */
    private static final int BATCH = 1 << 16;
    /** Opening a GPU takes far longer than a task, so an executor keeps each open for as long as it lives. */
    private static final Map<Integer, Device> GPUS = new ConcurrentHashMap<>();

    private CollatzSteps() {
    }

    /** Prints which number up to the argument, or a million, takes the most steps. */
    public static void main(String[] args) {
        long last = args.length > 0 ? Long.parseLong(args[0]) : 1_000_000;
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Collatz steps"))) {
            System.out.println(longest(spark, last));
        }
    }

    static String longest(JavaSparkContext spark, long last) {
        JavaRDD<Long> numbers = spark.parallelize(LongStream.rangeClosed(1, last).boxed().collect(Collectors.toList()));
        Tuple2<Long, Integer> most = steps(numbers).reduce((a, b) -> b._2() > a._2() ? b : a);
        return most._1() + " takes " + most._2() + " steps";
    }

    /** Pairs each number with its steps. */
    static JavaPairRDD<Long, Integer> steps(JavaRDD<Long> numbers) {
        return JavaPairRDD.fromJavaRDD(numbers.mapPartitions(Batches::new));
    }

    /** The device for the calling task. */
    static Device assignedDevice() {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        if (gpus == null) {
            throw new IllegalStateException("Spark gave this task no GPU: set spark.executor.resource.gpu.amount and"
                    + " spark.task.resource.gpu.amount");
        }
        return GPUS.computeIfAbsent(Integer.valueOf(gpus.addresses()[0]), Device::open);
    }

    /** The task's end closes it, also if the task fails or its results are not all read. */
    private static Scope scopeOfTask() {
        Scope scope = assignedDevice().scope();
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> scope.close());
        return scope;
    }

    private static int[] countSteps(Scope scope, long[] numbers) {
        try (LongArray starts = scope.copyOf(numbers); IntArray steps = scope.ints(numbers.length)) {
            scope.forEach(numbers.length, i -> {
                int taken = 0;
                for (long n = starts.get(i); n > 1; taken++) {
                    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
                }
                steps.set(i, taken);
            });
            return steps.toArray();
        }
    }

    private static final class Batches implements Iterator<Tuple2<Long, Integer>> {
        private final Scope scope = scopeOfTask();
        private final Iterator<Long> input;
        private long[] numbers = {};
        private int[] steps;
        private int next;

        Batches(Iterator<Long> input) {
            this.input = input;
        }

        @Override
        public boolean hasNext() {
            return next < numbers.length || input.hasNext();
        }

        @Override
        public Tuple2<Long, Integer> next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            if (next == numbers.length) {
                long[] batch = new long[BATCH];
                int count = 0;
                while (count < BATCH && input.hasNext()) {
                    batch[count++] = input.next();
                }
                numbers = Arrays.copyOf(batch, count);
                steps = countSteps(scope, numbers);
                next = 0;
            }
            return new Tuple2<>(numbers[next], steps[next++]);
        }
    }
}
