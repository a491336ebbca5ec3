package ferrule.internal.translate;

import ferrule.internal.compile.Unit;
import java.nio.ByteBuffer;
import java.util.Objects;

/** A body as CUDA C++, with what a launch must pass. It is good for every body that {@link #read} accepts. */
public final class Translation {
    /** In the order of the contract. */
    public enum Pass { VALUE, ADDRESS, LENGTH, EXTENT, ORIGIN, FAULT_RECORD, FAULT_TAG }

    public final Form form;
    public final Unit unit;
    public final String checkedEntry;
    /** Empty if there is none. */
    public final String fastEntry;
    /** For each parameter: what it is, and of which node or dimension. */
    public final Pass[] passes;
    public final int[] subjects;
    /** By node. */
    public final boolean[] written;
    public final boolean hasPlainArrays;
    public final Guard guard;
    public final FaultSites sites;
    /** About how many instructions one index takes, or {@link Integer#MAX_VALUE}. */
    public final int weight;
    /** What the launching layer has made of this, for each device. It goes when the translation does. */
    public volatile Object[] loaded = {};

    private final Node[] nodes;

    Translation(Form form, ByteBuffer in, Interview interview) {
        this.form = form;
        nodes = interview.nodes.toArray(new Node[0]);
        unit = new Unit("kernel.cu", Wire.text(in));
        unit.loader = interview.classes.loaderOfBody();
        for (int left = in.getInt(); left > 0; left--) {
            unit.options.add(Wire.text(in));
        }
        checkedEntry = Wire.text(in);
        fastEntry = Wire.text(in);
        passes = new Pass[in.getInt()];
        subjects = new int[passes.length];
        boolean plain = false;
        for (int i = 0; i < passes.length; i++) {
            passes[i] = Pass.values()[in.get()];
            subjects[i] = in.getInt();
            plain |= passes[i] == Pass.ADDRESS && !isDeviceArray(subjects[i]);
            // Each value goes in a cell of its own, so its type does not matter.
            in.get();
        }
        hasPlainArrays = plain;
        written = new boolean[nodes.length];
        for (int left = in.getInt(); left > 0; left--) {
            written[in.getInt()] = true;
        }
        guard = new Guard(in);
        sites = new FaultSites(in, interview.classes);
        weight = in.getInt();
    }

    public boolean isDeviceArray(int node) {
        return nodes[node].kind == Node.Kind.DEVICE_ARRAY;
    }

    /** Returns null unless this is a translation of the body, which has the class of the one that was translated. */
    Captured read(Object body) {
        Object[] references = new Object[nodes.length];
        long[] numbers = new long[nodes.length];
        references[0] = body;
        for (int i = 1; i < nodes.length; i++) {
            if (!nodes[i].read(i, references, numbers)) {
                return null;
            }
        }
        return new Captured(this, references, numbers);
    }

    /** Whether it is an array whose content is part of the source. */
    public boolean isTable(int node) {
        return nodes[node].isTable();
    }

    boolean hasChangedTable() {
        for (Node node : nodes) {
            if (node.isTable() && node.holder < 0 && !Objects.deepEquals(node.content, node.reference(null))) {
                return true;
            }
        }
        return false;
    }
}
