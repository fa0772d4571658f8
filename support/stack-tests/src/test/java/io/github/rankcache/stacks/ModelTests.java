package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two nodes go through midnights, kills and old snapshots of Redis, while {@link ForumWriters} never pause. Nothing
 * asks for a rebuild or a reload, and every board and cache must end equal to SQL.
 *
 * <p>The seed decides the order of those events and what each writer does, but not how threads interleave. Try others
 * with {@code -Drankcache.test.seeds=2,3,4}.
 */
class ModelTests extends Drill {

    private enum Event {
        MIDNIGHT,
        KILL,
        OLD_SNAPSHOT
    }

    private Forum forum;
    private ForumWriters writers;
    private Random random;

    static LongStream seeds() {
        return Stream.of(System.getProperty("rankcache.test.seeds", "1").split(","))
                .mapToLong(Long::parseLong);
    }

    static Stream<Arguments> databases() {
        List<TestDatabase> kinds = TestDatabase.all();
        return kinds.stream()
                .flatMap(kind -> seeds().mapToObj(seed -> Arguments.of(kind, seed + 100L * kinds.indexOf(kind))));
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("databases")
    void everythingEndsEqualToSql(TestDatabase kind, long seed) {
        run(Topology.STANDALONE, kind, seed);
    }

    @Tag("full")
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everythingEndsEqualToSqlOnACluster(long seed) {
        run(Topology.CLUSTER, TestDatabase.H2, seed);
    }

    private void run(Topology topology, TestDatabase kind, long seed) {
        random = new Random(seed);
        redis = closeLater(Forum.startRedis(RedisStack.configured().with(topology)));
        database = closeLater(kind.create());
        forum = closeLater(new Forum(redis, database));
        writers = closeLater(new ForumWriters(forum, database, random));
        forum.start(0);
        forum.start(1);
        redis.snapshot();

        List<Event> events = new ArrayList<>(List.of(Event.values()));
        events.addAll(List.of(Event.values()));
        Collections.shuffle(events, random);
        for (Event event : events) {
            writers.awaitWrites(50 + random.nextInt(100));
            switch (event) {
                case MIDNIGHT -> passMidnight();
                case KILL -> killAndReplace(random.nextInt(2));
                case OLD_SNAPSHOT -> restoreAndTakeAnotherSnapshot();
            }
        }
        writers.awaitWrites(100);
        writers.close();

        // Boards count whole seconds.
        forum.clock.set(forum.clock.instant().with(ChronoField.MILLI_OF_SECOND, 999));
        ForumAnswers answers = new ForumAnswers(forum, redis, database.jdbc());
        patiently().untilAsserted(() -> {
            forum.nodes().forEach(Host::flush);
            forum.nodes().forEach(answers::assertEqualToSql);
        });
        assertThat(database.jdbc().queryForObject("select sum(views) from post_daily", Long.class))
                .as("views, of which some may be lost and none counted twice")
                .isBetween(Forum.EARLIER_VIEWS + 1, Forum.EARLIER_VIEWS + writers.views());
    }

    /** Up to two whole days may pass first. The writers move the clock through the last moments. */
    private void passMidnight() {
        LocalDate day = LocalDate.now(forum.clock).plusDays(random.nextInt(3));
        forum.clock.set(day.atTime(LocalTime.MAX.minusSeconds(2).withNano(0))
                .atZone(Forum.ZONE)
                .toInstant());
        writers.awaitWrites(200);
        assertThat(LocalDate.now(forum.clock)).isAfter(day);
        awaitFollowingUnderTraffic();
    }

    private void killAndReplace(int node) {
        forum.kill(node);
        forum.start(node);
    }

    private void restoreAndTakeAnotherSnapshot() {
        redis.restartFromSnapshot();
        awaitFollowingUnderTraffic();
        redis.snapshot();
    }

    /** The writers leave one post alone. It gets a comment with no call, which both nodes must come to show. */
    private void awaitFollowingUnderTraffic() {
        forum.insertComment(Forum.QUIET_POST, 1, forum.clock.instant().minus(Duration.ofDays(20)));
        double points = database.jdbc()
                .queryForObject("select sum(points) from comment where post_id = ?", Double.class, Forum.QUIET_POST);
        patiently()
                .untilAsserted(() -> assertThat(forum.nodes())
                        .allSatisfy(node -> assertThat(node.hot().window("all").find(Forum.QUIET_POST))
                                .map(RankEntry::score)
                                .contains(points)));
    }

    /** A read may fail until the node has found Redis again. */
    private static ConditionFactory patiently() {
        return eventually().pollInterval(Duration.ofMillis(100)).ignoreExceptionsInstanceOf(RankCacheException.class);
    }
}
