package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Amounts of either sign on their way from Redis to a table. Posts 1 and 12 share a shard. */
class SignedAmountTests {

    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";
    private static final LocalDate MARCH_1 = LocalDate.parse("2024-03-01");

    private Site site;

    private void open(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 10L);
        site.post(12, 10L);
    }

    @AfterEach
    void close() {
        site.close();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void amountsThatCancelOutInOneShardReachTheirRowsUnaided(TestDatabase kind) {
        open(kind);
        site.start(site.inTable()).node().stop();
        site.putPending(1, 15, null);
        site.putPending(12, -15, null);

        Running node = site.start(site.inTable());

        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(25L, -5L);
        assertThat(node.views().counts(List.of(1, 12)).values()).containsExactly(25L, -5L);
        assertThat(node.figure("views.synced")).isEqualTo(30);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void negativeAmountWaitsForItsLockedRowAndKeepsItsDays(TestDatabase kind) throws Exception {
        open(kind);
        Running node = site.start(site.inTable().dailyTable("post_daily"));
        site.putPending(1, -12, MARCH_1.minusDays(1));
        site.putPending(12, 4, MARCH_1.minusDays(1));
        site.putPending(12, -4, MARCH_1);
        site.putPending(999, -2, MARCH_1);
        assertThat(node.views().count(1)).isEqualTo(-2);

        try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            assertThat(node.views().sync()).isZero();
            assertThat(node.figure("views.unsynced")).isEqualTo(-12);
            record(node, 1, 1);
            assertThat(node.views().count(1)).isEqualTo(-1);
        }
        node.views().sync();

        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(-1L, 10L);
        assertThat(node.views().daily(1, MARCH_1.minusDays(1), MARCH_1).values())
                .containsExactly(-12L, 1L);
        assertThat(node.views().daily(12, MARCH_1.minusDays(1), MARCH_1).values())
                .containsExactly(4L, -4L);
        assertThat(node.figure("no-row")).isEqualTo(2);
        assertThat(site.redis.keys(site.settings.namespace()))
                .noneMatch(key -> key.matches(".*:(pending|claimed|skipped|days|claimed-days)"));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void amountThatItsColumnCannotHoldDelaysOnlyItsRow(TestDatabase kind) {
        open(kind);
        site.sql("alter table post add constraint positive check (view_count >= 0)");
        Running node = site.start(site.inTable());
        site.putPending(1, -11, null);
        site.putPending(12, -1, null);

        assertThatExceptionOfType(RankCacheException.class)
                .isThrownBy(node.views()::sync)
                .withMessageContaining("id \"1\" refuses");
        assertThat(site.stored(12)).isEqualTo(9);

        record(node, 1, 1);
        node.views().sync();
        assertThat(site.stored(1)).isZero();
    }

    @Test
    void backlogWhoseSumIsZeroIsStillGivenUpWhenRedisGoesBackInTime() {
        site = new Site(TestRedis.start(), TestDatabase.H2);
        site.post(1, 10L);
        site.post(12, 10L);
        Running node = site.start(site.inTable());
        site.putPending(1, 3, null);
        site.putPending(12, -3, null);
        site.redis.snapshot();
        node.views().sync();

        site.redis.restartFromSnapshot();
        record(node, 1, 1);
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(node.views()::sync);

        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(14L, 7L);
    }
}
