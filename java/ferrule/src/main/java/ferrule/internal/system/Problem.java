package ferrule.internal.system;

/** One reason why something cannot be loaded or used, and what to do about it. */
public final class Problem {
    private final String code;
    private final String cause;
    private final String remedy;

    /** The code is a fixed word for scripts and for docs/troubleshooting.md; cause and remedy are one line each. */
    public Problem(String code, String cause, String remedy) {
        this.code = code;
        this.cause = cause.replace('\n', ' ').replace('\r', ' ');
        this.remedy = remedy.replace('\n', ' ').replace('\r', ' ');
    }

    public static Problem unexpected(Throwable error) {
        return new Problem("unexpected", "Ferrule met an unexpected error: " + error,
                "Run \"java -jar ferrule.jar doctor\" and report its output to Ferrule's maintainers.");
    }

    public String code() {
        return code;
    }

    public String cause() {
        return cause;
    }

    public String remedy() {
        return remedy;
    }

    /** Returns this problem as the reason for a larger one: "context: cause". */
    public Problem within(String context) {
        return new Problem(code, context + ": " + cause, remedy);
    }

    public Problem without(String text) {
        return new Problem(code, cause.replace(text, ""), remedy);
    }

    @Override
    public String toString() {
        return cause + "\nRemedy: " + remedy;
    }
}
