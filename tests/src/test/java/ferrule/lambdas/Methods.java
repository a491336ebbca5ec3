package ferrule.lambdas;

/** What a generated class implements. */
public interface Methods {
    /** Calls the method with this number. */
    long call(int method, int a, int b, long c, float e, double g, int[] table);
}
