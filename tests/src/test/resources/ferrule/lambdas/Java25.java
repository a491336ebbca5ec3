import ferrule.Device;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

public class Java25 {
    sealed interface Shape { }

    record Circle(double radius) implements Shape { }

    record Box(double width, double height) implements Shape { }

    enum Size { SMALL, LARGE }

    static double area(Shape shape) {
        return switch (shape) {
            case Circle(double radius) when radius > 5 -> -1;
            case Circle circle -> Math.PI * circle.radius() * circle.radius();
            case Box(var width, var height) -> width * height;
        };
    }

    static int price(Size size) {
        return switch (size) {
            case SMALL -> 1;
            case Size _ -> 2;
        };
    }

    public static void main(String[] arguments) {
        Shape captured = new Box(2, 3);
        IntToDoubleFunction value = i -> area(i % 2 == 0 ? new Circle(i) : new Box(i, 2)) + area(captured)
                + Float.float16ToFloat(Float.floatToFloat16(i * 0.1f)) + Math.clamp(i, 2, 5) + Math.ceilDiv(i, 4)
                + price(i < 4 ? Size.SMALL : Size.LARGE);
        try (Device gpu = Device.open()) {
            double[] actual = new double[9];
            gpu.forEach(actual.length, i -> actual[i] = value.applyAsDouble(i));
            System.out.println("agrees: " + Arrays.equals(IntStream.range(0, 9).mapToDouble(value).toArray(), actual));
        }
    }
}
