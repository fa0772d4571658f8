package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.stacks.Host.Post;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Readers who view and comment on a blog's posts, through each node, and the tally of what they did. */
final class Traffic implements AutoCloseable {

    /** The reads, which may throw during some faults. Writes never may. */
    enum Read {
        RANKING,
        COUNT,
        CACHE
    }

    private static final int READERS_PER_NODE = 2;
    private static final int PAUSE_MILLIS = 5;

    private final Blog blog;
    private final List<Host> hosts;
    private final ScheduledExecutorService readers;
    private final AtomicLong visits = new AtomicLong();
    private final Map<String, Long> views = new ConcurrentHashMap<>();
    private final Map<Read, RankCacheException> failedReads = new ConcurrentHashMap<>();
    private final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();

    Traffic(Blog blog, Host... hosts) {
        this.blog = blog;
        this.hosts = List.of(hosts);
        readers = Executors.newScheduledThreadPool(READERS_PER_NODE * hosts.length);
        for (int i = 0; i < READERS_PER_NODE * hosts.length; i++) {
            Host host = hosts[i % hosts.length];
            Random random = new Random(i);
            var unused = readers.scheduleWithFixedDelay(
                    () -> visit(host, 1 + random.nextInt(Blog.POSTS)), 0, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    void awaitVisits(int more) {
        long target = visits.get() + more;
        eventually().until(() -> visits.get() >= target || !errors.isEmpty());
        assertNoErrors();
    }

    /** Waits until every node reaches Redis, and the readers have gone on for a while since. */
    void awaitRecovery() {
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(() -> {
            for (Host host : hosts) {
                host.flush();
                host.views().sync();
            }
        });
        awaitVisits(100);
    }

    Map<String, Long> views() {
        return new TreeMap<>(views);
    }

    /** Returns the first failure of each read that has thrown. */
    Map<Read, RankCacheException> failedReads() {
        return Map.copyOf(failedReads);
    }

    /** Stops, and checks that each comment is on both boards once and each view in SQL once. */
    void stopAndCheckTotals() {
        close();
        checkBoard();
        untilSettled(() -> assertThat(Host.scores(hosts.get(0).board("calls"))).isEqualTo(views()));
        untilSettled(() -> assertThat(blog.storedViews()).isEqualTo(views()));
        for (Host host : hosts) {
            untilSettled(() -> assertThat(host.views().counts(views.keySet())).isEqualTo(views()));
        }
    }

    void checkBoard() {
        for (Host host : hosts) {
            untilSettled(() -> {
                assertThat(Host.scores(host.hot().window("all"))).isEqualTo(blog.commentsSince(Instant.EPOCH));
                Instant today = host.clock.instant().truncatedTo(ChronoUnit.DAYS);
                assertThat(Host.scores(host.hot())).isEqualTo(blog.commentsSince(today.minus(6, ChronoUnit.DAYS)));
            });
        }
    }

    /** Flushes and syncs before each try, so that the check never passes on totals that are still on their way. */
    void untilSettled(Runnable check) {
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(() -> {
            hosts.forEach(Host::flush);
            hosts.forEach(host -> host.views().sync());
            check.run();
        });
    }

    @Override
    public void close() {
        readers.shutdown();
        eventually().until(readers::isTerminated);
        assertNoErrors();
    }

    private void assertNoErrors() {
        if (!errors.isEmpty()) {
            throw new AssertionError("A visit went wrong", errors.peek());
        }
    }

    private void visit(Host host, int post) {
        try {
            Instant now = host.clock.instant().truncatedTo(ChronoUnit.MILLIS);
            blog.insertComment(post, now);
            host.hot().add(post, 1, now);
            host.board("calls").add(post, 1, now);
            String id = Integer.toString(post);
            views.merge(id, 1L, Long::sum);
            host.views().record(post);

            read(Read.COUNT, () -> assertThat(host.views().count(post)).isLessThanOrEqualTo(views.get(id)));
            read(Read.CACHE, () -> assertThat(host.posts().get(post)).contains(new Post(post, Blog.title(post))));
            read(Read.RANKING, () -> host.hot().top(5));
            visits.incrementAndGet();
        } catch (RuntimeException | AssertionError e) {
            errors.add(e);
        }
    }

    private void read(Read read, Runnable call) {
        try {
            call.run();
        } catch (RankCacheException e) {
            failedReads.putIfAbsent(read, e);
        }
    }
}
