package ferrule.internal.translate;

/** What a kernel's body is run over. */
public enum Form {
    GRID(0, 'I'), INTS(1, 'I'), LONGS(1, 'J'), RECTANGLE(2, 'I'), BOX(3, 'I'),
    /** A device function of one index, which a template's kernels call. */
    FUNCTION(4, 'J');

    final int dimensions;
    final char index;

    Form(int dimensions, char index) {
        this.dimensions = dimensions;
        this.index = index;
    }
}
