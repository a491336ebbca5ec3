package ferrule;

/** Stands for the library's interfaces. */
public interface Body {
    void run();

    void run(int x);

    void run(long x);

    void run(int x, int y);
}
