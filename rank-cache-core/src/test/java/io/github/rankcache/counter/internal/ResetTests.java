package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.ViewStore;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** After a reset an id starts from nothing. Posts 1 and 12 share a shard. */
class ResetTests {
    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";
    private static final LocalDate TODAY = LocalDate.parse("2024-03-01");

    private Site site;

    private void open(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 100L);
        site.post(12, 100L);
    }

    @AfterEach
    void close() {
        site.close();
    }

    private TestCounter withEverything() {
        return site.inTable().dailyTable("post_daily").uniqueVisitors(true).board("hot", 1);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void nothingOfTheIdIsLeftWhereverItsViewsWere(TestDatabase kind) {
        open(kind);
        Running node = site.start(withEverything());
        record(node, 1, 10);
        node.views().sync();
        record(node, 1, 2);
        record(node, 12, 5);
        new StalledSync(site, node, "1", withEverything()).commit();
        record(node, 1, 4);
        assertThat(node.views().count(1)).isEqualTo(116);
        node.views().record(1, "still in memory");

        node.views().reset(1);

        assertThat(node.views().counts(List.of(1, 12)).values()).containsExactly(0L, 105L);
        assertThat(site.stored(1)).isZero();
        assertThat(site.number("select count(*) from post_daily where id = 1")).isZero();
        assertThat(node.views().uniqueVisitors(1)).isZero();
        assertThat(site.pointsById()).isEqualTo(Map.of("12", 5.0));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void aLockedRowIsNotWaitedForAndLaterViewsKeepTheirDaysAndPoints(TestDatabase kind) throws Exception {
        open(kind);
        site.sql("update post set view_count = 2");
        Running node = site.start(withEverything());

        try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            node.views().reset(1);
            for (long views = 0; views < 3; views++) {
                assertThat(node.views().count(1)).isEqualTo(views);
                record(node, 1, 1);
            }
        }
        node.views().sync();

        assertThat(site.stored(1)).isEqualTo(3);
        assertThat(node.views().daily(1, TODAY, TODAY)).containsEntry(TODAY, 3L);
        assertThat(site.pointsById()).isEqualTo(Map.of("1", 3.0));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void aColumnThatItsHolderAlsoClearsEndsAtZero(TestDatabase kind) {
        open(kind);
        Running node = site.start(site.inTable());

        site.database.transactions().executeWithoutResult(status -> {
            site.sql("update post set view_count = 0 where id = 1");
            CompletableFuture.runAsync(() -> node.views().reset(1)).join();
        });
        node.views().sync();

        assertThat(site.stored(1)).isZero();
        assertThat(node.views().count(1)).isZero();
    }

    @Test
    void inATransactionItWaitsForTheCommitAndKeepsItsPlaceThroughAnOutage() {
        open(TestDatabase.H2);
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        site.settings = site.settings.toBuilder().timeout(Duration.ofSeconds(2)).build();
        Running node = site.start(site.inTable().dataSource(watched));
        site.database.transactions().executeWithoutResult(status -> {
            node.views().reset(12);
            status.setRollbackOnly();
        });

        watched.watcher = (method, argument) -> {
            throw new SQLTransientConnectionException("Down");
        };
        site.database.transactions().executeWithoutResult(status -> {
            node.views().add(1, 40);
            node.views().reset(1);
            node.views().add(1, 3);
        });
        node.views().add(1, 4);
        watched.watcher = (method, argument) -> {};

        assertThat(node.views().count(1)).isEqualTo(7);
        node.views().sync();
        assertThat(site.stored(1)).isEqualTo(7);
        assertThat(site.stored(12)).isEqualTo(100);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void randomViewsResetsLocksAndStalledSyncsEndEqualToAModel(TestDatabase kind) throws Exception {
        open(kind);
        site.sql("update post set view_count = 0");
        Running node = site.start(withEverything());
        Random random = new Random(23);
        long[] model = new long[13];
        for (int step = 0; step < 60; step++) {
            int id = random.nextBoolean() ? 1 : 12;
            switch (random.nextInt(6)) {
                case 0 -> {
                    site.database
                            .transactions()
                            .executeWithoutResult(status -> node.views().reset(id));
                    model[id] = 0;
                }
                case 1 -> {
                    HostLock lock = new HostLock(site, "select id from post where id = " + id + " for update");
                    node.views().sync();
                    lock.close();
                }
                case 2 -> {
                    record(node, id, 1);
                    model[id]++;
                    StalledSync stalled = new StalledSync(site, node, Integer.toString(id), withEverything());
                    if (random.nextBoolean()) {
                        stalled.commit();
                    }
                }
                default -> {
                    record(node, id, 2);
                    model[id] += 2;
                }
            }
            assertThat(node.views().counts(List.of(1, 12)).values())
                    .as("step " + step)
                    .containsExactly(model[1], model[12]);
        }
        node.views().sync();

        for (int id : List.of(1, 12)) {
            assertThat(site.stored(id)).isEqualTo(model[id]);
            assertThat(node.views().daily(id, TODAY, TODAY)).containsEntry(TODAY, model[id]);
            assertThat(site.pointsById().getOrDefault(Integer.toString(id), 0.0))
                    .isEqualTo((double) model[id]);
        }
    }

    @Test
    void aStoreAndRedisAloneAreResetToo() {
        open(TestDatabase.H2);
        Map<String, Long> totals = new ConcurrentHashMap<>(Map.of("1", 7L));
        ViewStore store = new ViewStore() {
            @Override
            public Map<String, Long> load(Collection<String> ids) {
                return Map.copyOf(totals);
            }

            @Override
            public Set<String> add(String batchId, Map<String, Long> views) {
                views.forEach((id, amount) -> totals.merge(id, amount, Long::sum));
                return Set.of();
            }
        };

        for (TestCounter counter : List.of(
                Site.counter(), Site.counter().board("hot", 1), Site.counter().store(store))) {
            Running node = site.start(counter);
            record(node, 1, 3);
            node.views().reset(1);
            assertThat(node.views().count(1)).isZero();
            node.node().stop();
        }
        assertThat(totals).containsEntry("1", 0L);
        assertThat(site.points).isEmpty();
    }
}
