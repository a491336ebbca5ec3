package ferrule.internal.lifetime;

import static org.junit.jupiter.api.Assertions.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LifetimeTest {
    private static Lifetime start(Lifetime owner) {
        return Lifetimes.startUnlisted(1, -1, owner);
    }

    @Test
    void itEndsWithTheFirstOfItsOwnersAndRunsEveryCleanUpOnce() {
        Lifetime first = start(null);
        Lifetime second = start(null);
        Lifetime part = start(first);
        Lifetimes.addOwner(part, second);
        List<String> ran = new ArrayList<>();
        Lifetimes.onEnd(part, () -> ran.add("one"));
        Lifetimes.onEnd(part, () -> ran.add("two"));
        Lifetimes.end(second, "destroySecond");
        assertEquals("destroyed along with its owner by destroySecond", part.ending());
        assertFalse(first.hasEnded());
        Lifetimes.end(first, "destroyFirst");
        assertEquals(Arrays.asList("one", "two"), ran);
    }

    @Test
    void itKeepsOneAttachmentOfEachClassUntilItEnds() {
        Lifetime lifetime = start(null);
        lifetime.attach("old");
        lifetime.attach(7);
        lifetime.attach("new");
        assertEquals("new", lifetime.attachment(String.class));
        lifetime.detach(String.class);
        assertNull(lifetime.attachment(String.class));
        assertEquals(7, lifetime.attachment(Integer.class));
        Lifetimes.end(lifetime, "destroy");
        lifetime.attach("late");
        assertNull(lifetime.attachment(Integer.class));
        assertNull(lifetime.attachment(String.class));
    }
}
