package ferrule.internal.sorting;

import ferrule.internal.objects.Memory;
import ferrule.internal.templates.Call;

/**
 * Keys and their values, as one side of a launch. Null values that are read stand for the keys' indexes, if the sort
 * has values at all. Null keys that are written are dropped.
 */
public final class Columns {
    final Memory keys;
    final Memory values;

    public Columns(Memory keys, Memory values) {
        this.keys = keys;
        this.values = values;
    }

    /** The first arguments of every kernel that moves elements. */
    Call movedTo(Columns target) {
        return new Call().reads(keys).reads(values).writes(target.keys).writes(target.values);
    }
}
