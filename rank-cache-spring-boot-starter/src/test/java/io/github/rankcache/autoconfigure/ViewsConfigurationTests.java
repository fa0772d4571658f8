package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.ViewStore;
import io.github.rankcache.view.Views;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class ViewsConfigurationTests {
    private final Database database = TestDatabase.H2.create();
    private final ApplicationContextRunner host = Hosts.minimal()
            .withBean(DataSource.class, database::dataSource, bean -> bean.setDestroyMethodName(""))
            .withBean(PlatformTransactionManager.class, database::transactionManager);

    ViewsConfigurationTests() {
        database.jdbc().execute("create table post (id int primary key, view_count int)");
        database.jdbc().execute("insert into post values (1, 100)");
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void closingTheContextSyncsWithoutAWarning() {
        try (LogCapture log = LogCapture.start()) {
            host.withPropertyValues("rankcache.views.post.table=post").run(context -> {
                for (int i = 0; i < 5; i++) {
                    context.getBean(ViewCounter.class).views("post").record(1);
                }
            });

            assertThat(database.jdbc().queryForObject("select view_count from post", Long.class))
                    .isEqualTo(105);
            assertThat(log.warnings()).isEmpty();
        }
    }

    @Test
    void countedViewsFeedABoardThatShowsTheirTotal() {
        host.withPropertyValues(
                        "rankcache.boards.most-read.views=post",
                        "rankcache.views.post.table=post",
                        "rankcache.views.post.once-per=30m",
                        "rankcache.views.post.boards.most-read=0.5")
                .run(context -> {
                    Views views = context.getBean(ViewCounter.class).views("post");
                    List.of("a", "a", "b", "c").forEach(visitor -> views.record(1, visitor));
                    views.record(999, "a");

                    context.getBean(ViewCounter.class).flush();

                    assertThat(context.getBean(RankService.class)
                                    .board("most-read")
                                    .top(5))
                            .containsExactly(new RankEntry(1, "1", 1.5, Map.of("views", 103L)));
                });
    }

    @Test
    void viewCountsThoughTheHostsRedisTransactionRollsBack() {
        host.withPropertyValues("rankcache.views.post.table=post").run(context -> {
            StringRedisTemplate template = context.getBean(StringRedisTemplate.class);
            template.setEnableTransactionSupport(TestRedis.shared().stack().topology() != Topology.CLUSTER);
            Views views = context.getBean(ViewCounter.class).views("post");

            database.transactions().executeWithoutResult(status -> {
                template.opsForValue().set(TestRedis.namespace(), "rolled back");
                views.record(1);
                assertThat(views.count(1)).isEqualTo(101);
                status.setRollbackOnly();
            });

            assertThat(views.sync()).isEqualTo(1);
        });
    }

    static final class DependentStore implements ViewStore {
        final Views views;
        final List<String> calls = new CopyOnWriteArrayList<>();

        DependentStore(ViewCounter counter) {
            this.views = counter.views("post");
        }

        @Override
        public Map<String, Long> load(Collection<String> ids) {
            calls.add("load " + transaction());
            return Map.of();
        }

        @Override
        public Set<String> add(String batchId, Map<String, Long> more) {
            calls.add("add " + more + " " + transaction());
            return Set.of();
        }

        private static String transaction() {
            if (!TransactionSynchronizationManager.isActualTransactionActive()) {
                return "outside";
            }
            return TransactionSynchronizationManager.isCurrentTransactionReadOnly() ? "reading" : "writing";
        }
    }

    @Test
    void storeMayDependOnTheCounterAndRunsInTheHostsTransactions() {
        host.withBean("store", DependentStore.class)
                .withPropertyValues("rankcache.views.post.store=store")
                .run(context -> {
                    DependentStore store = context.getBean(DependentStore.class);
                    store.views.record(1);

                    store.views.sync();

                    assertThat(store.calls).containsExactly("load writing", "add {1=1} writing");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "views.post.daily-retention=29d, views.post.daily-retention, Keep at least 30d",
        "views.post.daily-retention=90, views.post.daily-retention, has no unit",
        "boards.most-read.scope-column=topic, boards.most-read.scope-column, is not a column",
        "views.page.daily-table=POST_DAILY, views, also the daily table of counter"
    })
    void wrongDailySettingStopsStartUp(String setting, String property, String problem) {
        host.withPropertyValues(
                        "rankcache.boards.most-read.windows=30d,all",
                        "rankcache.views.post.table=post",
                        "rankcache.views.post.daily-table=post_daily",
                        "rankcache.views.post.boards.mostread=1",
                        "rankcache.views.page.table=post",
                        "rankcache." + setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith("rankcache." + property)
                        .hasMessageContaining(problem));
    }

    @ParameterizedTest
    @CsvSource({
        "table, posts, cannot be read",
        "once-per, 30, has no unit",
        "daily-table, post_daily, without table",
        "daily-retention, 90d, without daily-table",
        "store, missing, no bean named",
        "boards.hot, 1, Known: best",
        "method, POST, without path",
        "data-source, dataSource, without table or store"
    })
    void wrongSettingStopsStartUp(String key, String value, String problem) {
        host.withPropertyValues("rankcache.boards.best.windows=all", "rankcache.views.post." + key + "=" + value)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith("rankcache.views.post." + key + ":")
                        .hasMessageContaining(problem));
    }
}
