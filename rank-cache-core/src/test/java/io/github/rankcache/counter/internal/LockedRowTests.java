package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.table.BatchSize;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** A sync beside the host's own transactions, and beside rows that cannot be updated. */
class LockedRowTests {

    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";
    private static final int POSTS = 60;

    private Site site;

    @AfterEach
    void close() {
        site.close();
    }

    private void open(TestDatabase kind) {
        site = new Site(kind);
        site.posts(POSTS);
    }

    private static void viewAll(Running node) {
        IntStream.rangeClosed(1, POSTS).forEach(node.views()::record);
    }

    /** Returns an id in the same shard as 1, and so in the same batch. */
    private static int neighbour() {
        return IntStream.rangeClosed(2, POSTS)
                .filter(id -> CounterKeys.shardNumber("" + id) == CounterKeys.shardNumber("1"))
                .findFirst()
                .orElseThrow();
    }

    private long sum() {
        return site.number("select sum(view_count) from post");
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void lockedRowWaitsAlone(TestDatabase kind) throws Exception {
        open(kind);
        Running node = site.start(site.inTable());
        try (HostLock lock = new HostLock(site, "update post set view_count = 1000 where id = 1")) {
            viewAll(node);

            assertThat(node.views().sync()).isEqualTo(POSTS - 1);
            assertThat(node.views().count(1)).isEqualTo(1);
            assertThat(node.figure("views.rows.held")).isEqualTo(1);
            viewAll(node);
            node.node().stop();
            assertThat(sum()).isEqualTo(2 * (POSTS - 1));
        }

        Running next = site.start(site.inTable());
        assertThat(site.stored(1)).isEqualTo(1002);
        assertThat(next.figure("views.unsynced")).isZero();
    }

    @Test
    @SuppressWarnings("try")
    void rowThatStaysLockedForTheLeaseTimeIsNamedOnce() throws Exception {
        open(TestDatabase.H2);
        site.settings =
                site.settings.toBuilder().leaseTime(Duration.ofMillis(300)).build();
        Running node = site.start(site.inTable());
        try (LogCapture log = LogCapture.start();
                HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            node.views().record(1);
            eventually().until(() -> node.views().sync() == 0 && !log.warnings().isEmpty());
            node.views().sync();

            assertThat(log.warnings()).singleElement().asString().contains("id \"1\" is locked");
        }
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void hostTransactionsThatUpdateSeveralViewedRowsNeverFail(TestDatabase kind) throws Exception {
        open(kind);
        site.sql("alter table post add edits int default 0");
        List<Running> nodes = List.of(site.start(site.inTable()), site.start(site.inTable()));
        AtomicInteger rounds = new AtomicInteger();
        AtomicInteger edits = new AtomicInteger();
        // One shard's rows, from the highest id down: the order that is opposite to an index scan's.
        List<Integer> rows = IntStream.rangeClosed(1, POSTS)
                .boxed()
                .sorted(Comparator.reverseOrder())
                .filter(id -> CounterKeys.shardNumber("" + id) == CounterKeys.shardNumber("1"))
                .toList();

        Site.inParallel(3, thread -> {
            while (rounds.get() < 12) {
                if (thread < 2) {
                    viewAll(nodes.get(thread));
                    nodes.get(thread).views().sync();
                    rounds.incrementAndGet();
                } else {
                    site.database
                            .transactions()
                            .executeWithoutResult(status ->
                                    rows.forEach(id -> site.sql("update post set edits = edits + 1 where id = " + id)));
                    edits.incrementAndGet();
                }
            }
        });
        nodes.get(0).views().sync();

        assertThat(site.number("select count(*) from post where view_count = " + rounds))
                .isEqualTo(POSTS);
        assertThat(site.number("select edits from post where id = 1"))
                .isPositive()
                .isEqualTo(edits.get());
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void fullColumnHoldsBackOnlyItsOwnRowAndIsNamed(TestDatabase kind) {
        site = new Site(kind);
        site.sql("drop table post");
        site.sql("create table post (id int primary key, view_count smallint)");
        site.posts(POSTS);
        site.sql("update post set view_count = 32767 where id in (1, 30)");
        Running node = site.start(site.inTable());
        try (LogCapture log = LogCapture.start()) {
            for (int round = 1; round <= 2; round++) {
                viewAll(node);
                assertThatExceptionOfType(SourceUnavailableException.class)
                        .isThrownBy(node.views()::sync)
                        .withMessageContainingAll("id \"1\" refuses", "id \"30\" refuses");
                assertThat(site.number("select count(*) from post where view_count = " + round))
                        .isEqualTo(POSTS - 2);
            }
            assertThat(log.warnings()).singleElement().asString().contains("id \"1\" refuses");
        }
        assertThat(node.part().behind()).get().asString().contains("refuses its update");

        site.sql("update post set view_count = 0 where id in (1, 30)");
        assertThat(node.views().sync()).isEqualTo(4);
        assertThat(node.part().behind()).isEmpty();
        assertThat(node.figure("views.rows.held")).isZero();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void openClaimWithALockedOrBadRowIsTakenWithoutItAndItsOldCopyChangesNothing(TestDatabase kind) throws Exception {
        open(kind);
        site.sql("alter table post add constraint small check (view_count < 5)");
        Running node = site.start(site.inTable());

        viewAll(node);
        StalledSync paused = new StalledSync(site, node, "1");
        try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            assertThat(node.views().sync()).isEqualTo(POSTS - 1);
        }
        assertThat(paused.commit()).isFalse();

        record(node, 1, 9);
        record(node, neighbour(), 2);
        StalledSync stuck = new StalledSync(site, node, "1");
        assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);
        assertThat(site.stored(neighbour())).isEqualTo(3);
        assertThat(node.views().count(1)).isEqualTo(10);

        site.sql("alter table post drop constraint small");
        assertThat(stuck.commit()).isFalse();
        assertThat(node.views().sync()).isEqualTo(10);
        assertThat(sum()).isEqualTo(POSTS + 11);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void redisThatFreezesInTheMiddleOfABatchKeepsNoRowLocked(TestDatabase kind) throws Exception {
        site = new Site(TestRedis.start(), kind);
        site.post(1, 0L);
        // A batch needs Redis before its commit only if it skips a row.
        site.post(neighbour(), 0L);

        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(site.inTable().dataSource(watched));
        CountDownLatch updating = new CountDownLatch(1);
        record(node, 1, 5);
        record(node, neighbour(), 1);
        watched.watcher = (method, sql) -> {
            if (sql.contains("coalesce") && !sql.contains("returning") && updating.getCount() > 0) {
                site.redis.freeze();
                updating.countDown();
            }
        };

        try (HostLock lock = new HostLock(site, "select id from post where id = " + neighbour() + " for update")) {
            CompletableFuture<Long> sync = CompletableFuture.supplyAsync(node.views()::sync);
            updating.await();
            lock.run("update post set view_count = view_count + 100 where id = 1");
            lock.run("commit");
            assertThat(sync).isNotDone();
            site.redis.thaw();
            assertThat(sync.join()).isEqualTo(5);
        }
        assertThat(site.stored(1)).isEqualTo(105);
    }

    @Tag("full")
    @Test
    @SuppressWarnings("try")
    void postgresqlLocksFirstOnlyAfterMeetingALockAndKeepsItsSession() throws Exception {
        open(TestDatabase.POSTGRESQL);
        try (HikariDataSource single = site.newPool()) {
            single.setMaximumPoolSize(1);
            single.setConnectionInitSql("set default_transaction_isolation = serializable");
            WatchedDataSource watched = new WatchedDataSource(single);
            Running node = site.start(site.inTable().dataSource(watched));
            List<String> calls = new CopyOnWriteArrayList<>();
            watched.watcher = (method, sql) -> calls.add(method + " " + sql);

            viewAll(node);
            assertThat(node.views().sync()).isEqualTo(POSTS);
            assertThat(calls).anyMatch(call -> call.contains("returning"));
            try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
                viewAll(node);
                assertThat(node.views().sync()).isEqualTo(POSTS - 1);
            }

            assertThat(calls)
                    .anyMatch(call -> call.contains("for no key update"))
                    .noneMatch(call -> call.contains("setTransactionIsolation"));
            assertThat(new JdbcTemplate(single)
                            .queryForObject(
                                    "select current_setting('lock_timeout') || current_setting('transaction_isolation')",
                                    String.class))
                    .isEqualTo("0serializable");
            node.node().stop();
        }
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void hostInsertsWhileASyncHoldsItsLocks(TestDatabase kind) {
        open(kind);
        site.sql("create table reply (post_id bigint, foreign key (post_id) references post (id))");
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(site.inTable().dataSource(watched));
        int madeUp = IntStream.range(1000, 2000)
                .filter(id -> CounterKeys.shardNumber("" + id) == CounterKeys.shardNumber("1"))
                .findFirst()
                .orElseThrow();
        watched.watcher = (method, sql) -> {
            if (sql.startsWith("update rankcache_sync set epoch")) {
                watched.watcher = (later, ignored) -> {};
                // MySQL checks a foreign key with a shared lock, which waits for any update.
                String reply = kind == TestDatabase.POSTGRESQL
                        ? "insert into reply values (1)"
                        : "insert into reply values (2)";
                CompletableFuture.runAsync(() -> List.of("insert into post values (5000, 0)", reply)
                                .forEach(site::sql))
                        .orTimeout(10, TimeUnit.SECONDS)
                        .join();
            }
        };
        node.views().record(1);
        node.views().record(madeUp);

        assertThat(node.views().sync()).isEqualTo(1);
        assertThat(site.number("select count(*) from reply")).isEqualTo(1);
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    @SuppressWarnings("try")
    void triggerThatNeedsALockedRowHoldsBackOnlyItsOwnRow(TestDatabase kind) throws Exception {
        open(kind);
        site.sql("create table audit (id bigint primary key, changes int)");
        site.sql("insert into audit select id, 0 from post");
        String count = "update audit set changes = changes + 1 where id = new.id";
        if (kind == TestDatabase.POSTGRESQL) {
            site.sql("create function note() returns trigger language plpgsql as 'begin " + count
                    + "; return new; end'");
        }
        site.sql("create trigger noted before update on post for each row "
                + (kind == TestDatabase.POSTGRESQL ? "execute function note()" : count));
        Running node = site.start(site.inTable());
        viewAll(node);

        try (HostLock lock = new HostLock(site, "update audit set changes = 0 where id = 1")) {
            assertThat(node.views().sync()).isEqualTo(POSTS - 1);
        }

        assertThat(node.views().sync()).isEqualTo(1);
        assertThat(site.number("select count(*) from audit where changes = 1")).isEqualTo(POSTS);
    }

    @Tag("full")
    @Test
    @SuppressWarnings("try")
    void serverWithoutSkipLockedStillSyncsTheFreeRows() throws Exception {
        open(TestDatabase.MARIADB);
        WatchedDataSource old = new WatchedDataSource(site.database.dataSource());
        old.rewrite = sql -> sql.endsWith("skip locked") ? sql + " is unknown" : sql;
        try (LogCapture log = LogCapture.start()) {
            Running node = site.start(site.inTable().dataSource(old));
            assertThat(log.warnings()).isEmpty();
            viewAll(node);
            try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
                assertThat(node.views().sync()).isEqualTo(POSTS - 1);
            }
            assertThat(node.views().sync()).isEqualTo(1);
        }
    }

    @Tag("full")
    @Test
    void mysqlOutsideStrictModeLosesNoViewToAFullColumn() {
        site = new Site(TestDatabase.MYSQL);
        site.sql("create table page (id int primary key, view_count tinyint)");
        site.sql("insert into page values (1, 126)");
        try (HikariDataSource lax = site.newPool()) {
            lax.setConnectionInitSql("set sql_mode = ''");
            Running node = site.start(site.inTable().table("page").dataSource(lax));
            record(node, 1, 5);

            assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);
            site.sql("alter table page modify view_count int");
            node.node().stop();
        }
        assertThat(site.number("select view_count from page")).isEqualTo(131);
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void gapLockOnAnIndexOfTheCountHoldsBackOnlyTheRowThatWouldEnterIt(TestDatabase kind) throws Exception {
        open(kind);
        site.sql("alter table post add category int default 1, add key popular (category, view_count)");
        site.sql("update post set category = 7 where id = 1");
        site.sql("update post set category = 9 where id = 2");
        Running node = site.start(site.inTable());
        viewAll(node);

        try (HostLock lock =
                new HostLock(site, "select id from post force index (popular) where category = 8 for update")) {
            assertThat(CompletableFuture.supplyAsync(node.views()::sync)).succeedsWithin(Duration.ofSeconds(10));
            assertThat(site.stored(1)).isZero();
            assertThat(node.views().count(1)).isEqualTo(1);
            assertThat(site.stored(neighbour())).isEqualTo(1);
            lock.run("update post set category = 8 where id = 1");
        }

        node.views().sync();
        assertThat(sum()).isEqualTo(POSTS);
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    @SuppressWarnings("try")
    void gapLockInTheDailyTableHoldsBackOnlyTheRowThatWouldEnterIt(TestDatabase kind) throws Exception {
        open(kind);
        Running node = site.start(site.inTable().dailyTable("post_daily"));
        site.sql("insert into post_daily values (2, '2020-01-01', 1)");
        List.of(1, neighbour()).forEach(node.views()::record);

        try (HostLock lock = new HostLock(site, "select views from post_daily where id = 1 for update")) {
            assertThat(CompletableFuture.supplyAsync(node.views()::sync))
                    .succeedsWithin(Duration.ofSeconds(10))
                    .isEqualTo(1L);
        }

        assertThat(node.views().sync()).isEqualTo(1);
    }

    @Test
    void batchesShrinkWhileRowsAreSlowAndGrowBack() {
        site = new Site();
        BatchSize size = new BatchSize();
        long roundTrip = TimeUnit.MILLISECONDS.toNanos(30);
        LongConsumer run = nanosPerRow -> IntStream.range(0, 12)
                .forEach(batch -> size.observe(size.rows(), 4 * roundTrip + size.rows() * nanosPerRow, roundTrip));

        run.accept(10_000);
        assertThat(size.rows()).isEqualTo(2000);
        run.accept(2_000_000);
        assertThat(size.rows()).isEqualTo(20);
        run.accept(100_000);
        assertThat(size.rows()).isEqualTo(400);
    }
}
