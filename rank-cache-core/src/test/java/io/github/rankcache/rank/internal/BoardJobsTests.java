package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** The rebuild and upkeep jobs when a source hangs, fails or is busy, and when there is nothing to do. */
class BoardJobsTests extends BoardTestBase {
    @Test
    void aSourceThatThrowsAnErrorIsCalledAgain() {
        checkCalledAgainAfter(released -> {
            throw new NoClassDefFoundError("com/example/Gone");
        });
    }

    @Test
    @Tag("full")
    void aSourceThatHangsIsCalledAgain() {
        settings = settings.toBuilder()
                .startupTimeout(Duration.ofSeconds(1))
                .leaseTime(Duration.ofSeconds(6))
                .build();
        checkCalledAgainAfter(CompletableFuture::join);
    }

    private void checkCalledAgainAfter(Consumer<CompletableFuture<Void>> firstCall) {
        CompletableFuture<Void> released = new CompletableFuture<>();
        AtomicBoolean first = new AtomicBoolean(true);
        TestBoard node = start(windows("7d").source((since, until) -> {
            if (!first.getAndSet(false)) {
                return Stream.of(RankEvent.of(1, 1, daysAgo(1)));
            }
            firstCall.accept(released);
            return Stream.of(RankEvent.of(1, 100, daysAgo(1)));
        }));
        closing(() -> released.complete(null));

        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(node.top("7d")).containsExactly("1:1=1"));
        released.complete(null);

        assertThat(node.metrics().activities().get("rebuild").failures()).isPositive();
        assertThat(node.ranks.rebuild("hot")).isOne();
        assertThat(node.top("7d")).containsExactly("1:1=1");
    }

    @Test
    void writesThatCommitWhileARebuildWaitsForAConnectionCountOnce() {
        Database database = closing(TestDatabase.H2.create());
        database.jdbc().execute("create table vote (id int, points int, event_time timestamp)");
        AtomicReference<Runnable> whileWaiting = new AtomicReference<>(() -> {});
        DataSource busyPool = new DelegatingDataSource(database.dataSource()) {
            @Override
            public Connection getConnection() throws SQLException {
                whileWaiting.getAndSet(() -> {}).run();
                return super.getConnection();
            }
        };
        TestBoard node = start(windows("7d").query("select * from vote").dataSource(busyPool));
        IntConsumer vote = points -> {
            database.jdbc().update("insert into vote values (1, ?, ?)", points, Timestamp.from(daysAgo(1)));
            node.board.add(1, points, daysAgo(1));
            node.ranks.flush();
        };
        vote.accept(40);
        whileWaiting.set(() -> vote.accept(-30));

        node.ranks.rebuild("hot");

        assertThat(node.top("7d")).containsExactly("1:1=10");
    }

    @Test
    void aBoardThatNobodyUsesRollsOverAndIsSwept() {
        checkRollsOverAndIsSwept(startWithPoints(redis), redis);
    }

    @Test
    @Tag("full")
    void anIdleBoardSendsNoCommandsOfItsOwnAndStillWakesUp() {
        TestRedis own = closing(TestRedis.start());
        TestBoard node = startWithPoints(own);

        // Every run of a job begins with HGETALL. The node's own check, once a second, uses HMGET alone.
        eventually().until(() -> {
            long jobRuns = calls(own, "hgetall");
            long checks = calls(own, "hmget");
            eventually().until(() -> calls(own, "hmget") >= checks + 4);
            return calls(own, "hgetall") == jobRuns;
        });

        checkRollsOverAndIsSwept(node, own);
    }

    private TestBoard startWithPoints(TestRedis server) {
        BoardBuilder definition =
                windows("7d").source((since, until) -> Stream.of()).rebuild("30d");
        TestBoard node = closing(new TestBoard(server.connectionFactory(), settings, clock, definition))
                .start();
        node.board.add(1, 1);
        node.board.scope("a").add(1, 1);
        node.ranks.flush();
        return node;
    }

    private void checkRollsOverAndIsSwept(TestBoard node, TestRedis server) {
        clock.set(Instant.parse("2026-03-10T23:50:00Z"));
        eventually().until(() -> node.metrics().activities().get("rollover").runs() == 1);
        clock.advance(Duration.ofDays(9));
        eventually()
                .untilAsserted(
                        () -> assertThat(server.keys(namespace + ":rank:")).hasSize(2));
    }

    private static long calls(TestRedis server, String command) {
        Pattern count = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)");
        return server.masters().stream()
                .flatMap(master ->
                        count.matcher(master.text("INFO", "commandstats")).results())
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }
}
