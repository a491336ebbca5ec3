package ferrule.internal.templates;

import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import java.util.ArrayList;
import java.util.List;

/** One operation's working memory. Closing it does not wait: work in flight, or a graph, keeps what it uses. */
public final class Scratch implements AutoCloseable {
    private final Queue scope;
    private final List<Memory> taken = new ArrayList<>(2);

    public Scratch(Queue scope) {
        this.scope = scope;
    }

    /** With any content. */
    public Memory take(long bytes) {
        return add(Allocations.onDevice(scope, bytes, false));
    }

    /** A graph zeroes it at each launch. */
    public Memory zeros(long bytes) {
        return add(Allocations.onDevice(scope, bytes, true));
    }

    private Memory add(Memory memory) {
        taken.add(memory);
        return memory;
    }

    @Override
    public void close() {
        for (Memory memory : taken) {
            memory.resource.close();
        }
    }
}
