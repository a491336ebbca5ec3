package ferrule.internal.algebra;

import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lends a few objects that are slow to make, each to one borrower at a time. */
final class Lender<T> {
    private final Semaphore free;
    private final Deque<T> idle = new ConcurrentLinkedDeque<>();
    private final List<T> all = new CopyOnWriteArrayList<>();
    /** One is made at a time, since those who wait meanwhile mostly find that another has come back. */
    private final ReentrantLock making = new ReentrantLock();

    Lender(int most) {
        free = new Semaphore(most);
    }

    /** This may park. */
    T borrow(Supplier<T> maker) {
        free.acquireUninterruptibly();
        T found = null;
        try {
            found = idle.poll();
            found = found != null ? found : make(maker);
            return found;
        } finally {
            if (found == null) {
                free.release();
            }
        }
    }

    private T make(Supplier<T> maker) {
        making.lock();
        try {
            T found = idle.poll();
            if (found == null) {
                found = maker.get();
                all.add(found);
            }
            return found;
        } finally {
            making.unlock();
        }
    }

    /** This never blocks. */
    void takeBack(T borrowed) {
        idle.push(borrowed);
        free.release();
    }

    List<T> all() {
        return all;
    }
}
