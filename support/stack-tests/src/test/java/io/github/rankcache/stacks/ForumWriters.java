package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.testing.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionStatus;

/** Threads that change a {@link Forum} at random until they are closed, and tell a node of about half the changes. */
final class ForumWriters implements AutoCloseable {

    private static final int EARLIER_COMMENTS = 200;

    private final Forum forum;
    private final Database database;
    private final JdbcTemplate jdbc;
    private final List<ScheduledExecutorService> threads = new ArrayList<>();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong views = new AtomicLong();
    private final Writer late;
    private final ScheduledExecutorService lateThread;
    private volatile boolean closing;

    ForumWriters(Forum forum, Database database, Random seeds) {
        this.forum = forum;
        this.database = database;
        this.jdbc = database.jdbc();
        Writer history = new Writer(seeds.nextLong());
        for (int i = 0; i < EARLIER_COMMENTS; i++) {
            history.comment(history.anyPost(), history.past());
        }
        repeat(new Writer(seeds.nextLong())::writeAnything, 10);
        repeat(new Writer(seeds.nextLong())::writeAnything, 10);
        repeat(new Writer(seeds.nextLong())::read, 10);
        late = new Writer(seeds.nextLong());
        lateThread = repeat(late::commitLastAndBeginNext, 700);
    }

    private ScheduledExecutorService repeat(Runnable step, long pauseMillis) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        threads.add(thread);
        var unused = thread.scheduleWithFixedDelay(() -> attempt(step), 0, pauseMillis, MILLISECONDS);
        return thread;
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (DataIntegrityViolationException | ConcurrencyFailureException e) {
            // Another writer has deleted the post, brought it back, or won a deadlock.
        } catch (RuntimeException | Error e) {
            failures.add(e);
        }
    }

    void awaitWrites(int more) {
        long wanted = writes.get() + more;
        eventually().until(() -> writes.get() >= wanted || !failures.isEmpty());
        assertThat(failures).isEmpty();
    }

    long views() {
        return views.get();
    }

    @Override
    public void close() {
        if (!lateThread.isShutdown()) {
            closing = true;
            lateThread.execute(() -> attempt(late::commit));
            threads.forEach(ScheduledExecutorService::shutdown);
            eventually().until(() -> threads.stream().allMatch(ScheduledExecutorService::isTerminated));
            assertThat(failures).isEmpty();
        }
    }

    private final class Writer {

        private final Random random;
        private @Nullable TransactionStatus open;

        Writer(long seed) {
            this.random = new Random(seed);
        }

        void writeAnything() {
            forum.clock.advance(Duration.ofMillis(15 + random.nextInt(20)));
            writes.incrementAndGet();
            int post = anyPost();
            int draw = random.nextInt(100);
            Instant now = forum.clock.instant();
            database.transactions().executeWithoutResult(transaction -> {
                if (draw < 50) {
                    comment(post, now);
                } else if (draw < 62) {
                    comment(post, past());
                } else if (draw < 64) {
                    comment(post, now.plus(Duration.ofHours(1 + random.nextInt(48))));
                } else if (draw < 66) {
                    comment(post, now);
                    transaction.setRollbackOnly();
                } else if (draw < 70) {
                    deleteComments(post);
                } else if (draw < 71) {
                    change(post, "delete from post where id = ?");
                } else if (draw < 80) {
                    forum.insertPost(post);
                } else if (draw < 88) {
                    like(post);
                } else if (draw < 94) {
                    change(post, "update post set title = 'Title " + random.nextInt(1000) + "' where id = ?");
                } else if (draw < 96) {
                    change(post, "update post set section = '" + any(Forum.SECTIONS) + "' where id = ?");
                } else {
                    hideOrShow(post, random.nextInt(4) == 0);
                }
            });
        }

        /** Each comment's transaction stays open until the next step, while its time falls behind. */
        void commitLastAndBeginNext() {
            commit();
            if (!closing) {
                open = database.transactionManager().getTransaction(null);
                comment(anyPost(), forum.clock.instant());
            }
        }

        void commit() {
            TransactionStatus last = open;
            open = null;
            if (last != null) {
                database.transactionManager().commit(last);
            }
        }

        void read() {
            int post = anyPost();
            onANode(node -> {
                views.incrementAndGet();
                node.views().record(post);
                try {
                    node.board(any(List.of("hot", "sections", "best", "mixed", "liked")))
                            .top(5);
                    node.bean(PreloadRegistry.class)
                            .cache(any(List.of("post", "lazy")), Host.Post.class)
                            .get(post);
                } catch (RankCacheException e) {
                    // Redis is away, or the node has been cut off.
                }
            });
        }

        void comment(int post, Instant at) {
            int points = any(List.of(-2, 1, 1, 2, 3, 5, 8, 5 + random.nextInt(20)));
            forum.insertComment(post, points, at);
            List<String> section = jdbc.queryForList("select section from post where id = ?", String.class, post);
            maybeCall(node -> {
                node.hot().add(post, points, at);
                section.forEach(name -> node.board("sections").scope(name).add(post, points, at));
                node.board("best").add(post, points, at);
                node.board("mixed").add(post, 10, at);
                node.bean(PreloadRegistry.class).list("latest", Long.class).refresh(post);
            });
        }

        /** Takes the comments from some time on, of any age, in one statement. */
        private void deleteComments(int post) {
            Instant from = random.nextBoolean() ? past() : forum.clock.instant().minusSeconds(random.nextInt(20));
            jdbc.update("delete from comment where post_id = ? and millis >= ?", post, from.toEpochMilli());
        }

        private void like(int post) {
            if (jdbc.update("update post set likes = likes + 1 where id = ?", post) == 1) {
                maybeCall(node -> node.board("liked").add(post, 1));
            }
        }

        private void change(int post, String sql) {
            jdbc.update(sql, post);
            maybeCall(node -> {
                node.posts().refresh(post);
                node.bean(PreloadRegistry.class).cache("lazy", Host.Post.class).evict(post);
            });
        }

        private void hideOrShow(int post, boolean hidden) {
            jdbc.update("update post set hidden = ? where id = ?", hidden ? 1 : 0, post);
            // There is no call of hide, which would last until show if the query never came to give the id.
            if (!hidden) {
                maybeCall(node -> node.hot().show(post));
            }
        }

        private void maybeCall(Consumer<Host> calls) {
            if (random.nextBoolean()) {
                onANode(calls);
            }
        }

        private void onANode(Consumer<Host> calls) {
            int draw = random.nextInt(2);
            List<Host> nodes = forum.nodes();
            if (nodes.isEmpty()) {
                return;
            }
            Host node = nodes.get(draw % nodes.size());
            try {
                calls.accept(node);
            } catch (RuntimeException e) {
                // A node that has just been killed may refuse the call.
                if (forum.nodes().contains(node)) {
                    throw e;
                }
            }
        }

        int anyPost() {
            return any(Forum.POSTS.subList(1, Forum.POSTS.size()));
        }

        /** Returns a time of the last minutes, hours or days. */
        Instant past() {
            long reach = any(List.of(Duration.ofMinutes(3), Duration.ofHours(30), Duration.ofDays(10)))
                    .toMillis();
            return forum.clock.instant().minusMillis(random.nextLong(reach));
        }

        private <T> T any(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }
}
