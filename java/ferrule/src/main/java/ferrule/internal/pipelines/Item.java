package ferrule.internal.pipelines;

/** A value on its way through the steps, in the field of its present type. On the GPU it is registers. */
public final class Item {
    public long index;
    public int asInt;
    public long asLong;
    public float asFloat;
    public double asDouble;
}
