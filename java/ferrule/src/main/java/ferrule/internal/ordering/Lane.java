package ferrule.internal.ordering;

import jcuda.jcublas.cublasHandle;

/** A non-blocking stream that serves one scope or copy after another, with the library handle that works in it. */
public final class Lane {
    public final Timeline timeline;
    /** Null until a scope asks for it. */
    public volatile cublasHandle cublas;

    Lane(Timeline timeline) {
        this.timeline = timeline;
    }
}
