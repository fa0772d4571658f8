package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.PgBouncer;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.ReplicatedPostgresql;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewStore;
import io.github.rankcache.view.Views;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Pools and databases as hosts set them up, and as they fail. */
class DataSourceTests {

    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";

    @ParameterizedTest
    @MethodSource(ALL)
    void syncAfterACommitIsCommittedByAPoolWithoutAutoCommit(TestDatabase kind) {
        try (Site site = new Site(kind);
                HikariDataSource manual = site.newPool()) {
            site.post(1, 0L);
            manual.setAutoCommit(false);
            Running node = site.start(site.inTable().dataSource(manual).dailyTable("post_daily"));
            record(node, 1, 5);

            new TransactionTemplate(new JdbcTransactionManager(manual)).executeWithoutResult(status -> {
                new JdbcTemplate(manual).update("insert into post values (2, 0)");
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        node.views().sync();
                    }
                });
            });

            assertThat(site.stored(1)).isEqualTo(5);
            assertThat(site.number("select views from post_daily")).isEqualTo(5);
            node.node().stop();
        }
    }

    @Tag("full")
    @Test
    void replicaThatLagsBehindASplitterCostsNoViewAndNoCount() {
        try (ReplicatedPostgresql servers = ReplicatedPostgresql.start();
                Site site = new Site(TestRedis.shared(), servers.primary())) {
            site.posts(40);
            servers.catchUpAndPause();
            DataSource splitting = servers.splitting();
            TransactionTemplate readOnly = new TransactionTemplate(new JdbcTransactionManager(splitting));
            readOnly.setReadOnly(true);
            TestCounter definition = site.inTable().dataSource(splitting).dailyTable("post_daily");
            List<Running> nodes = List.of(site.start(definition), site.start(definition));
            LocalDate today = LocalDate.parse("2024-03-01");

            for (int round = 1; round <= 6; round++) {
                if (round % 3 == 1) {
                    servers.catchUpAndPause();
                }
                Running node = nodes.get(round % 2);
                IntStream.rangeClosed(1, 40).forEach(node.views()::record);
                node.views().sync();

                assertThat(new JdbcTemplate(splitting)
                                .queryForObject("select view_count from post where id = 1", Long.class))
                        .isLessThan(round);
                site.expireTotals();
                assertThat(node.views().count(1)).isEqualTo(round);
                assertThat(readOnly.<Long>execute(status -> node.views().count(2)))
                        .isEqualTo(round);
                assertThat(node.views().daily(3, today, today)).containsValue((long) round);
            }

            assertThat(site.number("select sum(view_count) from post")).isEqualTo(240);
            assertThat(nodes).allMatch(node -> node.figure("in-doubt") == 0);
        }
    }

    @Test
    void whileSqlIsDownARankingGetsTheCountsThatRedisHas() {
        try (Site site = new Site();
                LogCapture log = LogCapture.start()) {
            site.post(1, 10L);
            site.post(2, 20L);
            WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
            Running node = site.start(site.inTable().dataSource(watched));
            node.views().count(1);
            watched.watcher = (method, argument) -> {
                throw new SQLException("Connection refused", "08001");
            };
            node.views().record(1);
            List<String> ids = List.of("1", "2");

            for (int call = 0; call < 3; call++) {
                assertThat(node.counters().sendForRanking("post", List.of()).apply(ids))
                        .isEqualTo(Map.of("1", 11L));
            }
            assertThatExceptionOfType(SourceUnavailableException.class)
                    .isThrownBy(() -> node.views().counts(ids));
            assertThat(node.part().behind()).get().asString().contains("Connection refused");
            assertThat(node.figure("views.reads.failed")).isPositive();
            assertThat(log.warnings())
                    .singleElement()
                    .asString()
                    .startsWith("Reading the totals of counter post failed");

            watched.watcher = (method, argument) -> {};
            eventually()
                    .until(() -> node.counters()
                            .sendForRanking("post", List.of())
                            .apply(ids)
                            .equals(Map.of("1", 11L, "2", 20L)));
            assertThat(node.part().behind()).isEmpty();
        }
    }

    @Tag("full")
    @Test
    void behindPgBouncerTheHostFindsItsSessionAsItWas() {
        try (PgBouncer pooler = new PgBouncer();
                Site site = new Site(TestDatabase.POSTGRESQL)) {
            site.posts(40);
            site.sql("alter database " + site.database.jdbc().queryForObject("select current_database()", String.class)
                    + " set default_transaction_isolation = serializable");
            try (Database ours = pooler.inFrontOf(site.database);
                    Database host = pooler.inFrontOf(site.database)) {
                Supplier<String> session = () -> host.jdbc()
                        .queryForObject(
                                "select string_agg(name || '=' || setting, ' ') from pg_settings", String.class);
                Set<String> seen = ConcurrentHashMap.newKeySet();
                seen.add(session.get());
                WatchedDataSource watched = new WatchedDataSource(ours.dataSource());
                // The pooler gives the session to the host as soon as our transaction has ended.
                AtomicBoolean ended = new AtomicBoolean();
                watched.watcher = (method, argument) -> {
                    if (ended.getAndSet(method.equals("commit") || method.equals("rollback"))) {
                        seen.add(session.get());
                    }
                };

                syncAndReadHistory(site, watched);

                assertThat(seen).singleElement().asString().contains("default_transaction_isolation=serializable");
            }
        }
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({"MYSQL, false", "MARIADB, false", "MYSQL, true", "MARIADB, true"})
    void innoDbKeepsItsSessionsLevel(TestDatabase kind, boolean firewall) {
        try (Site site = new Site(kind);
                HikariDataSource single = site.newPool()) {
            site.posts(40);
            single.setMaximumPoolSize(1);
            single.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
            WatchedDataSource watched = new WatchedDataSource(single);
            List<String> calls = new CopyOnWriteArrayList<>();
            watched.watcher = (method, argument) -> {
                calls.add(method);
                if (firewall && argument.startsWith("set transaction")) {
                    throw new SQLException("sql injection violation");
                }
            };

            syncAndReadHistory(site, watched);

            assertThat(calls).doesNotContain("setTransactionIsolation");
            assertThat(new JdbcTemplate(single)
                            .queryForObject(
                                    kind == TestDatabase.MYSQL
                                            ? "select @@transaction_isolation"
                                            : "select @@tx_isolation",
                                    String.class))
                    .isEqualTo("SERIALIZABLE");
        }
    }

    private static void syncAndReadHistory(Site site, DataSource dataSource) {
        Running node = site.start(site.inTable().dataSource(dataSource).dailyTable("post_daily"));
        IntStream.rangeClosed(1, 5).forEach(node.views()::record);
        assertThat(node.views().sync()).isEqualTo(5);
        LocalDate today = LocalDate.parse("2024-03-01");
        List<String> ids = new ArrayList<>();
        node.counters()
                .history("post")
                .read("hot", today, today, false, (scope, id, day, views) -> ids.add(id), StopToken.NEVER);
        assertThat(ids).hasSize(5);
        node.node().stop();
    }

    @Test
    void unsupportedDatabaseStopsStartUp(@TempDir Path folder) {
        try (Site site = new Site()) {
            DataSource sqlite = new DriverManagerDataSource("jdbc:sqlite:" + folder.resolve("blog.db"));
            new JdbcTemplate(sqlite).update("create table post (id integer primary key, view_count integer)");

            assertThatExceptionOfType(InvalidSettingException.class)
                    .isThrownBy(() -> site.start(site.inTable().dataSource(sqlite)))
                    .withMessageContainingAll("rankcache.views.post.table", "SQLite");
        }
    }

    @Test
    void idleCounterTouchesNeitherSqlNorItsLease() {
        try (Site site = new Site(TestRedis.start(), TestDatabase.H2)) {
            site.post(1, 0L);
            WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
            Running node = site.start(site.inTable().dataSource(watched).syncInterval(Duration.ofMillis(5)));
            AtomicInteger calls = new AtomicInteger();
            watched.watcher = (method, argument) -> calls.incrementAndGet();
            RedisNode server = site.redis.masters().get(0);
            server.call("CONFIG", "RESETSTAT");

            eventually().during(Duration.ofMillis(200)).until(() -> calls.get() == 0);
            assertThat(server.text("INFO", "commandstats")).doesNotContain("cmdstat_eval");
            assertThat(site.redis.keys(site.settings.namespace())).noneMatch(key -> key.contains(":lease:"));

            // A view does not wake the job, so this shows that its timer has been running.
            node.views().record(1);
            eventually().until(() -> site.stored(1) == 1);
        }
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource(ALL)
    void storeThatHangsLosesItsTurnAndDoesNotHoldUpShutdown(TestDatabase kind) {
        Semaphore never = new Semaphore(0);
        try (Site site = new Site(kind)) {
            site.post(1, 0L);
            site.hostTransactions = site.database.transactions();
            site.settings = site.settings.toBuilder()
                    .startupTimeout(Duration.ofSeconds(2))
                    .leaseTime(Duration.ofSeconds(2))
                    .shutdownTimeout(Duration.ofSeconds(2))
                    .build();
            AtomicBoolean hangNext = new AtomicBoolean(true);
            ViewStore store = new ViewStore() {
                @Override
                public Map<String, Long> load(Collection<String> ids) {
                    return Map.of("1", site.stored(1));
                }

                @Override
                public Set<String> add(String batchId, Map<String, Long> views) {
                    // H2 cannot abort a connection, so there the store must heed the interrupt.
                    if (hangNext.getAndSet(false)) {
                        hang(never, kind == TestDatabase.H2);
                    }
                    site.sql("update post set view_count = view_count + " + views.get("1"));
                    return Set.of();
                }
            };
            Running node = site.start(Site.counter()
                    .store(store)
                    .dataSource(site.database.dataSource())
                    .syncInterval(Duration.ofMillis(50)));

            record(node, 1, 5);
            eventually().until(() -> site.stored(1) == 5 && node.figure("views.unsynced") == 0);
            assertThat(node.part()
                            .activities()
                            .get("sync")
                            .lastFailure()
                            .orElseThrow()
                            .message())
                    .contains("no progress");

            hangNext.set(true);
            record(node, 1, 2);
            eventually().untilFalse(hangNext);
            assertThat(CompletableFuture.runAsync(node.node()::stop)).succeedsWithin(Duration.ofSeconds(15));
            never.release(2);
            site.start(Site.counter().store(store).dataSource(site.database.dataSource()))
                    .views()
                    .sync();
            assertThat(site.stored(1)).isEqualTo(7);
        } finally {
            never.release(2);
        }
    }

    private static void hang(Semaphore never, boolean interruptibly) {
        try {
            if (interruptibly) {
                never.acquire();
            } else {
                never.acquireUninterruptibly();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Tag("full")
    @Test
    void spellingsOfOneCitextIdAllReachItsRowAndAnEnumIdSyncs() {
        try (Site site = new Site(TestDatabase.POSTGRESQL)) {
            site.sql("create extension citext; create type mood as enum ('sad', 'glad')");
            site.sql("create table tag (id citext primary key, view_count int); insert into tag values ('Java', 0)");
            site.sql(
                    "create table feeling (id mood primary key, view_count int); insert into feeling values ('glad', 0)");

            Running tags = site.start(site.inTable().table("tag").dailyTable("tag_daily"));
            List.of("Java", "java", "JAVA", "jAva", "go").forEach(tags.views()::record);
            assertThat(tags.views().sync()).isEqualTo(4);
            assertThat(site.number("select view_count from tag")).isEqualTo(4);
            assertThat(site.number("select views from tag_daily where id::text = 'Java'"))
                    .isEqualTo(4);
            tags.node().stop();

            Views moods = site.start(site.inTable().table("feeling").dailyTable("feeling_daily"))
                    .views();
            List.of("glad", "sad", "furious").forEach(moods::record);
            assertThat(moods.sync()).isEqualTo(1);
            assertThat(moods.counts(List.of("glad", "furious")).values()).containsExactly(1L, 0L);
            LocalDate today = LocalDate.parse("2024-03-01");
            assertThat(moods.daily("glad", today, today)).containsValue(1L);
            assertThat(moods.daily("furious", today, today)).containsValue(0L);
        }
    }
}
