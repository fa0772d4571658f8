package io.github.rankcache.counter.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A count column follows the rows that it counts. */
class CountQueryTests {
    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";
    private static final String LIKES = "select post_id as id, count(*) as total from post_like group by post_id;";

    private Site site;

    private TestCounter following(TestDatabase kind) {
        site = new Site(kind);
        site.settings = site.settings.toBuilder()
                .followInterval(Duration.ofMillis(40))
                .followBudget(1.0)
                .build();
        site.sql("create table post_like (post_id bigint, reader int, primary key (post_id, reader))");
        return site.inTable().query(LIKES);
    }

    @AfterEach
    void close() {
        site.close();
    }

    private void like(long post, int reader) {
        site.database.jdbc().update("insert into post_like values (?, ?)", post, reader);
    }

    private static void awaitChecks(Running node, int count) {
        long before = node.part().activities().get("check").runs();
        eventually().until(() -> node.part().activities().get("check").runs() >= before + count);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void theColumnComesToEqualRowsThatAnotherProgramWrites(TestDatabase kind) {
        TestCounter counter = following(kind);
        site.post(1, null);
        site.post(2, 0L);
        site.post(3, 0L);
        like(3, 1);
        like(404, 1);
        site.sql("update post set view_count = 1 where id = 3");
        Running node = site.start(counter);
        assertThat(node.views().counts(List.of(1, 2, 3)).values()).containsExactly(0L, 0L, 1L);

        site.database.transactions().executeWithoutResult(status -> {
            IntStream.range(0, 7).forEach(reader -> like(1, reader));
            site.sql("delete from post_like where post_id = 1 and reader < 2");
            site.sql("update post set view_count = 100 where id = 2");
        });

        eventually().until(() -> site.number("select count(*) from post where view_count in (5, 0, 1)") == 3);
        assertThat(node.views().counts(List.of(1, 2, 3)).values()).containsExactly(5L, 0L, 1L);
        eventually().until(() -> node.figure("views.corrected") == 2);
        assertThat(node.part().describe()).containsKey("checkedAt");
        assertThat(node.part().behind()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void anAmountThatItsColumnCannotHoldMendsItself(TestDatabase kind) {
        TestCounter counter = following(kind);
        site.sql(
                kind == TestDatabase.MYSQL || kind == TestDatabase.MARIADB
                        ? "alter table post modify view_count int unsigned"
                        : "alter table post add constraint positive check (view_count >= 0)");
        site.post(1, 0L);
        Running plain = site.start(site.inTable());
        plain.views().add(1, -1);
        assertThatExceptionOfType(RankCacheException.class)
                .isThrownBy(plain.views()::sync)
                .withMessageContaining("id \"1\" refuses");
        plain.node().stop();

        Running node = site.start(counter);

        eventually().until(() -> node.views().count(1) == 0);
        node.views().sync();
        assertThat(node.part().behind()).isEmpty();
    }

    @Test
    @Tag("full")
    void aLikeCountsOnceOnAnIdThatIsLikedWithoutPause() {
        TestCounter counter = following(TestDatabase.POSTGRESQL).syncInterval(Duration.ofMillis(150));
        site.post(1, 0L);
        Running checking = site.start(counter);
        AtomicBoolean stop = new AtomicBoolean();
        Running liking = site.start(counter);
        CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> {
            for (int reader = 0; !stop.get(); reader++) {
                int next = reader;
                site.database.transactions().executeWithoutResult(status -> {
                    boolean unlike = next % 3 == 2;
                    if (unlike) {
                        site.sql("delete from post_like where reader = " + (next - 1));
                    } else {
                        like(1, next);
                    }
                    liking.views().add(1, unlike ? -1 : 1);
                });
            }
        });

        eventually()
                .until(() -> Stream.of(checking, liking)
                                        .mapToLong(node -> node.part()
                                                .activities()
                                                .get("check")
                                                .runs())
                                        .sum()
                                >= 3
                        && site.stored(1) > 1000);
        stop.set(true);
        traffic.join();

        assertThat(liking.views().count(1)).isEqualTo(site.number("select count(*) from post_like"));
        assertThat(checking.figure("views.corrected") + liking.figure("views.corrected"))
                .isZero();
    }

    @Test
    void manyRowsAreFilledAndThenLeftAlone() {
        TestCounter counter = following(TestDatabase.H2);
        site.posts(450);
        site.sql("insert into post_like select id, 1 from post");
        Running node = site.start(counter);

        eventually().until(() -> site.number("select sum(view_count) from post") == 450);
        awaitChecks(node, 1);
        assertThat(node.figure("views.corrected")).isEqualTo(450);
    }

    @Test
    void aTotalThatIsNotWholeIsNamedAndHoldsUpNoOther() {
        TestCounter counter = following(TestDatabase.H2).query("select 1 as id, 2.5 as total union select 2, 3");
        site.post(1, 0L);
        site.post(2, 0L);
        Running node = site.start(counter);

        eventually()
                .untilAsserted(() -> assertThat(node.part().behind().orElse("")).contains("query", "2.5"));
        assertThat(node.views().counts(List.of(1, 2)).values()).containsExactly(0L, 3L);
    }

    @Test
    void redisSoonForgetsATotalWhoseColumnOthersMayKeepInStep() {
        TestCounter counter = following(TestDatabase.H2);
        site.post(1, 0L);
        Running node = site.start(counter);

        assertThat(node.views().count(1)).isZero();

        assertThat(site.redis.keys(site.settings.namespace()))
                .filteredOn(key -> key.endsWith(":total:1"))
                .singleElement()
                .satisfies(
                        key -> assertThat(site.redis.template().getExpire(key)).isBetween(1L, 10L));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select post_id as id from post_like",
                "select post_id, 1 as total from post_like",
                "select post_id as id, 1 as total from nowhere",
                "select post_id as id, 1 as total from post_like where reader = ?",
                "delete from post_like"
            })
    void aWrongQueryStopsStartUp(String query) {
        TestCounter counter = following(TestDatabase.H2).query(query);

        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> site.start(counter))
                .withMessageContainingAll(".query", "total");
    }
}
