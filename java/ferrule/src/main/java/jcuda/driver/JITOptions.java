package jcuda.driver;

import ferrule.internal.core.FieldLists;
import ferrule.internal.core.Texts;
import ferrule.internal.driver.code.JitArguments;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An ordered map from {@link CUjit_option} to a value. A call writes its logs, their sizes and the wall time back.
 * The getters answer 0 or null for a key that is missing or has another type.
 */
public final class JITOptions {
    static {
        JitArguments.readOptionsWith(options -> options.values);
    }

    private final Map<Integer, Object> values = new LinkedHashMap<>();

    public JITOptions() {
    }

    public void remove(int key) {
        values.remove(key);
    }

    /** Sets an option that takes no value, or that only receives one. */
    public void put(int key) {
        values.put(key, null);
    }

    public void putInt(int key, int value) {
        values.put(key, value);
    }

    public void putFloat(int key, float value) {
        values.put(key, value);
    }

    /** Sets a log's buffer. Its size option defaults to the array's length. */
    public void putBytes(int key, byte[] value) {
        values.put(key, value);
    }

    public int getInt(int key) {
        Object value = values.get(key);
        if (value instanceof JitArguments.LogSize) {
            return ((JitArguments.LogSize) value).written;
        }
        return value instanceof Integer ? (Integer) value : 0;
    }

    public float getFloat(int key) {
        return values.get(key) instanceof Float ? (Float) values.get(key) : 0;
    }

    public byte[] getBytes(int key) {
        return values.get(key) instanceof byte[] ? (byte[]) values.get(key) : null;
    }

    /** Returns a log as text. */
    public String getString(int key) {
        return getBytes(key) == null ? null : Texts.ofCString(getBytes(key));
    }

    @Override
    public String toString() {
        return FieldLists.inOneLine("JITOptions", namesAndValues());
    }

    /** Returns the options, one on each line. */
    public String toFormattedString() {
        return FieldLists.inLines("JITOptions", namesAndValues());
    }

    private Object[] namesAndValues() {
        List<Object> all = new ArrayList<>();
        values.forEach((key, value) -> {
            all.add(CUjit_option.stringFor(key));
            all.add(value instanceof byte[] ? getString(key) : value);
        });
        return all.toArray();
    }
}
