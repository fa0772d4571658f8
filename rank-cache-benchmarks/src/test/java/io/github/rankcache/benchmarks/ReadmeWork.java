package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The calls on the README's first screen, as it writes them and with its settings. */
final class ReadmeWork {
    private ReadmeWork() {}

    static Stream<Work> all() {
        return Stream.of(
                        Work.buffered("add-transaction", "`add` in a transaction, with the row's time", ReadmeWork::add)
                                .alsoAt(2, 20),
                        Work.buffered(
                                        "transaction",
                                        "The same transaction with an empty callback, and no `add`",
                                        bench -> emptyTransaction())
                                .alsoAt(),
                        Work.waiting(
                                        "top-views",
                                        "`top(10)` with `details` and `views`",
                                        bench -> top(bench, false, false))
                                .alsoAt(2, 20),
                        Work.waiting(
                                        "top-viewed",
                                        "`top(10)` with `details` and `views`, while views arrive",
                                        bench -> top(bench, false, true))
                                .alsoAt(2),
                        Work.buffered(
                                        "top-local",
                                        "`top(10)` with `details`, `views` and `local-ttl: 1s`",
                                        bench -> top(bench, true, false))
                                .alsoAt(2))
                .flatMap(works -> works);
    }

    /** Runs Spring's whole transaction machinery with no database behind it, whose time would hide ours. */
    static final class NoResourceTransactionManager extends AbstractPlatformTransactionManager {
        @Override
        protected Object doGetTransaction() {
            return new Object();
        }

        @Override
        protected void doBegin(Object transaction, TransactionDefinition definition) {}

        @Override
        protected void doCommit(DefaultTransactionStatus status) {}

        @Override
        protected void doRollback(DefaultTransactionStatus status) {}
    }

    /**
     * These calls have no rows, so a check would undo them. The first look for new events is therefore the last. Each
     * call is still noted for the next, as it is by default.
     */
    private static Work.Job add(Bench bench) {
        ConfigurableApplicationContext host = new Blog(bench.with(NoResourceTransactionManager.class))
                .start(Blog.README, "rankcache.follow-interval=1h");
        eventually().until(() -> Server.call(redis -> redis.hexists("bench:follow:1", "rank:hotposts:events")));
        RankService ranks = host.getBean(RankService.class);
        TransactionTemplate transactions = new TransactionTemplate(host.getBean(PlatformTransactionManager.class));
        return Work.counting(
                id -> {
                    Instant createdAt = Instant.now();
                    transactions.executeWithoutResult(
                            status -> ranks.board("hot-posts").add(Work.ID[id], 1, createdAt));
                    return createdAt;
                },
                () -> Work.drain(ranks::flush),
                1,
                () -> BoardWork.total(ranks.board("hot-posts")));
    }

    /** The least that any call costs which waits for the commit. */
    private static Work.Job emptyTransaction() {
        TransactionTemplate transactions = new TransactionTemplate(new NoResourceTransactionManager());
        LongAdder commits = new LongAdder();
        TransactionSynchronization callback = new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                commits.increment();
            }
        };
        return Work.counting(
                id -> {
                    Instant createdAt = Instant.now();
                    transactions.executeWithoutResult(
                            status -> TransactionSynchronizationManager.registerSynchronization(callback));
                    return createdAt;
                },
                commits::sum);
    }

    private static Work.Job top(Bench bench, boolean local, boolean viewed) {
        ConfigurableApplicationContext host = new Blog(bench)
                .withComments()
                .start(Blog.README, local ? new String[] {"rankcache.boards.hot-posts.local-ttl=1s"} : new String[0]);
        RankService ranks = host.getBean(RankService.class);
        Views views = host.getBean(ViewCounter.class).views("post");
        for (long id : Work.ID) {
            views.record(id);
        }
        views.sync();
        Supplier<List<RankEntry>> top = () -> ranks.board("hot-posts").top(10);
        assertThat(top.get()).allSatisfy(entry -> assertThat(entry.details()).containsEntry("views", 1L));
        if (local) {
            long before = Server.commands();
            IntStream.range(0, 1000).forEach(call -> assertThat(top.get()).hasSize(10));
            assertThat(Server.commands() - before)
                    .as("Redis commands for 1,000 reads with local-ttl")
                    .isLessThan(500);
        }
        return BoardWork.titles(() -> {
            int draw = viewed ? ThreadLocalRandom.current().nextInt(100) : 100;
            if (draw < 10) {
                views.record(Work.ID[Work.IDS - 1 - draw], ViewWork.newVisitor());
            }
            return top.get().stream().map(entry -> entry.details().get("title")).toList();
        });
    }
}
