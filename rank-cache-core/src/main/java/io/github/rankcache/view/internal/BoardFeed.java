package io.github.rankcache.view.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Jobs;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns counted views into points. A board cannot take back all kinds of points, so an id gets them only once the store
 * has shown that it exists. One that it lacks is asked for again after the next syncs, which may create its row.
 */
final class BoardFeed {
    private static final int MAX_KNOWN = 100_000;
    private static final int MAX_DOUBTED = 10_000;
    private static final Duration KNOWN_FOR = Duration.ofMinutes(10);

    private final Setup setup;
    private final @Nullable Store store;
    private final PointSink points;
    private final Cache<String, Boolean> known = Caffeine.newBuilder()
            .maximumSize(MAX_KNOWN)
            .expireAfterWrite(KNOWN_FOR)
            .executor(Runnable::run)
            .build();
    private final Queue<Counted> unchecked;
    private final Queue<Counted> doubted = new LinkedBlockingQueue<>(MAX_DOUBTED);
    private final Lock checking = new ReentrantLock();
    private volatile Jobs.@Nullable Job job;

    private record Counted(String id, long views, long at, Deadline giveUp) {}

    BoardFeed(Setup setup, @Nullable Store store, PointSink points) {
        this.setup = setup;
        this.store = store;
        this.points = points;
        this.unchecked = new LinkedBlockingQueue<>(setup.node().settings().maxBuffered());
    }

    void start() {
        if (store != null && !setup.definition().boards().isEmpty()) {
            job = setup.node()
                    .jobs()
                    .every(
                            "Giving the points of counter " + setup.name(),
                            setup.definition().syncInterval(),
                            this::checkNew);
        }
    }

    /** Takes views that Redis has counted. Never blocks. */
    void counted(String id, long views, long at) {
        if (store == null || known.getIfPresent(id) != null) {
            give(id, views, at);
            return;
        }
        Deadline giveUp = Deadline.after(setup.definition().syncInterval().multipliedBy(2));
        if (!unchecked.offer(new Counted(id, views, at, giveUp))) {
            setup.figures().pointsDropped.add(views);
        }
        Jobs.Job current = job;
        if (current != null) {
            current.wake();
        }
    }

    void checkNew() {
        check(unchecked);
    }

    void checkDoubted() {
        check(doubted);
    }

    /** Goes once through a queue. If the store fails, what is left stays there. */
    private void check(Queue<Counted> queue) {
        Store source = store;
        if (source == null) {
            return;
        }
        checking.lock();
        try {
            int left = queue.size();
            while (left > 0) {
                List<Counted> some =
                        queue.stream().limit(Math.min(left, Store.LOAD_SIZE)).toList();
                Set<String> missing = missing(source, some);
                for (Counted counted : some) {
                    queue.remove();
                    if (!missing.contains(counted.id())) {
                        give(counted.id(), counted.views(), counted.at());
                    } else if (counted.giveUp().hasPassed() || !doubted.offer(counted)) {
                        setup.figures().pointsDropped.add(counted.views());
                    }
                }
                left -= some.size();
            }
        } finally {
            checking.unlock();
        }
    }

    private Set<String> missing(Store source, List<Counted> some) {
        Set<String> missing = some.stream()
                .map(Counted::id)
                .filter(id -> known.getIfPresent(id) == null)
                .collect(Collectors.toCollection(HashSet::new));
        if (!missing.isEmpty()) {
            Set<String> found = source.load(List.copyOf(missing)).totals().keySet();
            found.forEach(id -> known.put(id, true));
            missing.removeAll(found);
        }
        return missing;
    }

    private void give(String id, long views, long at) {
        setup.definition().boards().forEach((board, each) -> {
            if (!points.offer(board, id, each * views, Instant.ofEpochMilli(at))) {
                setup.figures().pointsDropped.add(views);
            }
        });
    }
}
