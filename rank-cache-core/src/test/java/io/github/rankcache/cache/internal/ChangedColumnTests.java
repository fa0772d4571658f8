package io.github.rankcache.cache.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.internal.definition.Preload;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ChangedColumnTests extends CacheTestBase {
    private static final LocalDateTime NOON = LocalDateTime.parse("2020-01-01T12:00:00");

    private TestCache polled(TestDatabase kind) {
        open(kind);
        sql("create table post (id bigint primary key, title varchar(100), changed_at timestamp null)");
        put(1, "v1", NOON.minusDays(1));
        put(2, "v1", NOON);
        return query("select * from post").changedColumn("changedAt").pollInterval(Duration.ofMillis(30));
    }

    private void put(long id, String title, LocalDateTime stamp) {
        inTransaction(() -> {
            sql("delete from post where id = ?", id);
            sql("insert into post values (?, ?, ?)", id, title, stamp);
        });
    }

    private void awaitStored(long id, String title) {
        eventually().untilAsserted(() -> assertThat(stored(id)).contains(title));
    }

    private static void awaitPolls(Running node) {
        Activity polls = node.part().activities().get("poll");
        long before = polls.runs();
        eventually().until(() -> polls.runs() > before + 2);
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void changesArePickedUpInWhateverOrderTheyCommit(TestDatabase kind) {
        Running node = start(polled(kind));
        awaitPolls(node);

        put(3, "new", NOON.plusSeconds(30));
        awaitStored(3, "new");
        put(1, "committed late", NOON.plusSeconds(10));
        awaitStored(1, "committed late");

        put(4, "from the future", LocalDateTime.parse("2037-01-01T00:00:00"));
        awaitStored(4, "from the future");
        clock.advance(Duration.ofMinutes(2));
        awaitPolls(node);
        put(2, "still seen", NOON.plusMinutes(5));
        awaitStored(2, "still seen");
    }

    @Test
    @Tag("full")
    void secondChangeWithinOneStampIsSeenAndThenTheRowIsLeftAlone() {
        Running node = start(polled(TestDatabase.H2));
        LocalDateTime stamp = NOON;
        Deadline sameSecond;
        // If the machine stalls between the two changes, they could not have had one stamp.
        do {
            stamp = stamp.plusSeconds(1);
            sameSecond = Deadline.after(Duration.ofSeconds(1));
            put(1, "v2 of " + stamp, stamp);
            awaitStored(1, "v2 of " + stamp);
            put(1, "v3", stamp);
        } while (sameSecond.hasPassed());
        awaitStored(1, "v3");

        eventually().untilAsserted(() -> {
            long loads = node.loads();
            awaitPolls(node);
            assertThat(node.loads()).isEqualTo(loads);
        });
    }

    @Test
    void anotherNodeCarriesOnWhereThePollerStopped() {
        TestCache cache = polled(TestDatabase.H2);
        Running first = start(cache);
        awaitPolls(first);
        Running second = start(cache);
        awaitPolls(first);
        assertThat(second.part().activities().get("poll").runs()).isZero();

        first.node().stop();
        put(1, "v2", NOON.plusHours(1));
        put(2, "v2", NOON.plusHours(2));

        awaitStored(1, "v2");
        assertThat(second.reloads()).isZero();
    }

    @Test
    @Tag("full")
    void bulkChangeEmptiesACacheThatIsNotPreloaded() {
        Running node = start(polled(TestDatabase.H2).preload(Preload.NONE));
        assertThat(node.title(1)).isEqualTo("v1");
        awaitPolls(node);

        sql("insert into post select x + 2, 'bulk', timestamp '2020-01-01 13:00:00' from system_range(1, 100001)");

        eventually().until(() -> node.reloads() == 1);
        assertThat(dataKeys()).isEmpty();
    }

    @Test
    void cacheThatIsNotPreloadedOnlyDropsChangedKeys() {
        Running node = start(polled(TestDatabase.H2).preload(Preload.NONE));
        assertThat(node.title(1)).isEqualTo("v1");
        awaitPolls(node);

        put(1, "v2", NOON.plusSeconds(1));

        eventually().until(() -> dataKeys().isEmpty());
        assertThat(node.title(1)).isEqualTo("v2");
    }

    @Test
    void theHourThatRepeatsWhenSummerTimeEndsIsSeen() {
        settings = settings.toBuilder().sqlZone(ZoneId.of("America/New_York")).build();
        clock.set(Instant.parse("2024-11-03T05:57:00Z"));
        TestCache cache = polled(TestDatabase.H2);
        put(2, "v1", LocalDateTime.parse("2024-11-03T01:57:00"));
        Running node = start(cache);
        awaitPolls(node);
        clock.advance(Duration.ofMinutes(8));
        awaitPolls(node);

        put(1, "v2", LocalDateTime.parse("2024-11-03T01:05:00"));

        awaitStored(1, "v2");
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void changesAreSeenAfterTheDatabasesClockWentBack(TestDatabase kind) {
        TestCache cache = polled(kind);
        Instant beforeItWentBack = Instant.now().plus(Duration.ofMinutes(50));
        template().opsForHash().put(namespace + ":cache-state:1:{post}", "polled", beforeItWentBack.toString());
        awaitPolls(start(cache));

        sql("update post set title = 'v2', changed_at = current_timestamp where id = 1");

        awaitStored(1, "v2");
    }
}
