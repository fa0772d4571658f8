package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HiddenIdsTests extends BoardTestBase {
    private Database database;

    private BoardBuilder moderated(String windows) {
        if (database == null) {
            database = closing(TestDatabase.H2.create());
            database.jdbc().execute("create table spam (id bigint)");
        }
        return windows(windows).hiddenQuery("select id from spam").dataSource(database.dataSource());
    }

    private Stream<RankEvent> fivePosts() {
        return IntStream.rangeClosed(1, 5).mapToObj(id -> RankEvent.of(id, 6 - id, daysAgo(1)));
    }

    private static List<String> ids(TestBoard node) {
        return node.board.top(99).stream().map(RankEntry::id).toList();
    }

    @Test
    void aHiddenLeaderTakesNoRankAndComesBackWithWhatItHasEarned() {
        TestBoard node = start(windows("7d").rollUp(true));
        Board news = node.board.scope("news");
        IntStream.rangeClosed(1, 5).forEach(id -> news.add(id, 6 - id));
        news.add(1, 10, daysAgo(6));
        node.board.show(1);
        node.ranks.flush();

        node.board.hide(1);

        for (Board board : List.of(node.board, news)) {
            assertThat(lines(board.top(9))).containsExactly("1:2=4", "2:3=3", "3:4=2", "4:5=1");
            assertThat(lines(board.page(0, 1))).containsExactly("1:2=4");
            assertThat(lines(board.around(2, 1))).containsExactly("1:2=4", "2:3=3");
            assertThat(board.find(1)).isEmpty();
            assertThat(board.size()).isEqualTo(4);
        }
        news.add(1, 3);
        assertThat(news.find(1)).isEmpty();
        clock.advance(Duration.ofDays(1));
        assertThat(news.size()).isEqualTo(4);

        node.board.show(1);

        assertThat(lines(node.board.top(1))).containsExactly("1:1=8");
        assertThat(lines(news.top(1))).containsExactly("1:1=8");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> news.hide(1))
                .withMessageContaining("on board hot itself");
        assertThatIllegalArgumentException().isThrownBy(() -> news.show(1)).withMessageContaining("Call show");
    }

    @Test
    void hideWaitsForTheCommitAndVanishesWithARollback() {
        TestBoard node = start(moderated("7d").source((since, until) -> fivePosts()));
        database.transactions().executeWithoutResult(status -> {
            node.board.hide(1);
            status.setRollbackOnly();
        });
        database.transactions().executeWithoutResult(status -> {
            node.board.hide(2);
            assertThat(ids(node)).hasSize(5);
        });

        assertThat(ids(node)).containsExactly("1", "3", "4", "5");
    }

    @Test
    void theQueryIsReadAtStartUpAtEachRebuildAndAfterAWipe() {
        BoardBuilder definition = moderated("7d").source((since, until) -> fivePosts());
        database.jdbc().execute("insert into spam values (1), (2), (3), (null)");
        TestBoard node = start(definition);
        assertThat(ids(node)).containsExactly("4", "5");

        node.board.hide(2);
        node.board.show(3);
        assertThat(ids(node)).containsExactly("3", "4", "5");
        database.jdbc().execute("delete from spam where id < 3");
        node.ranks.rebuild("hot");
        assertThat(ids(node))
                .as("the query has the last word on the ids that it gave")
                .containsExactly("1", "2", "4", "5");

        node.board.hide(2);
        node.ranks.flush();
        database.jdbc().execute("insert into spam values (4)");
        assertThat(ids(start(definition))).as("and on those that it never gave").containsExactly("1", "2", "5");

        wipe(node);
        assertThat(ids(node)).containsExactly("1", "2", "5");
    }

    @Test
    void afterAWipeABoardWithNoSourceIsNotReadBeforeItsQuery() {
        BoardBuilder definition = moderated("7d");
        database.jdbc().execute("insert into spam values (1)");
        TestBoard node = start(definition);
        database.jdbc().execute("alter table spam rename to away");
        redis.template().delete(redis.keys(namespace + ":rank:"));
        node.board.add(1, 2);
        node.board.add(2, 1);

        assertThatThrownBy(() -> ids(node)).hasMessageContaining("waiting for its hidden-query");
        eventually()
                .untilAsserted(
                        () -> assertThat(node.metrics().behind().orElse("")).contains("hidden-query is not followed"));

        database.jdbc().execute("alter table away rename to spam");
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(ids(node)).containsExactly("2"));
    }

    @Test
    void aWrongQueryStopsStartUpBeforeAnythingIsStored() {
        assertThatThrownBy(() -> start(moderated("7d").hiddenQuery("select id as post from spam")))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContaining("hot.hidden-query: it gives no column id");
        assertThatThrownBy(() -> start(
                        moderated("7d").hiddenQuery("select id from nowhere").source((since, until) -> fivePosts())))
                .hasMessageContaining("hot.hidden-query: the database refused it");
        assertThat(redis.keys(namespace + ":rank:")).isEmpty();
    }

    @Test
    void hidingTouchesNoScopeAndASmallScopeCatchesUpInOneRead() {
        TestRedis own = closing(TestRedis.start());
        TestBoard node = closing(new TestBoard(own.connectionFactory(), settings, clock, windows("all")));
        IntStream.range(0, 50)
                .forEach(scope -> IntStream.of(1, -1)
                        .forEach(id -> node.board.scope(scope).add(id, 1)));
        node.ranks.flush();

        IntStream.range(0, 3000).forEach(node.board::hide);
        node.ranks.flush();

        assertThat(own.keys(namespace + ":rank:")).noneMatch(key -> key.contains("side-"));
        assertThat(lines(node.board.scope(6).top(9))).containsExactly("1:-1=1");
        own.masters().forEach(master -> master.call("CONFIG", "RESETSTAT"));
        assertThat(lines(node.board.scope(7).top(9))).containsExactly("1:-1=1");
        assertThat(own.masters().stream()
                        .map(master -> master.text("INFO", "commandstats"))
                        .collect(Collectors.joining()))
                .contains("cmdstat_evalsha:calls=1,");

        own.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));
        assertThat(lines(node.board.scope(8).top(9))).as("in a full Redis").containsExactly("1:-1=1");
    }

    @ParameterizedTest
    @EnumSource(Ties.class)
    void hidesAndShowsDuringARolloverLoseNoPoints(Ties ties) {
        clock.set(Instant.parse("2026-03-10T23:00:00Z"));
        TestBoard roller = idle(windows("7d").ties(ties));
        TestBoard writer = idle(windows("7d").ties(ties));
        int ids = 9000;
        IntStream.range(0, ids).forEach(id -> writer.board.add(id, 3, daysAgo(2)));
        IntStream.range(0, ids).filter(id -> id % 3 == 0).forEach(writer.board::hide);
        assertThat(writer.board.size()).isEqualTo(6000);
        clock.set(Instant.parse("2026-03-10T23:55:00Z"));

        CompletableFuture<Void> rolling = CompletableFuture.runAsync(roller::upkeep);
        for (int id = 0; id < ids; id += 3) {
            writer.board.show(id);
            writer.board.hide(id + 1);
            if (id % 90 == 0) {
                assertThat(writer.board.size()).isEqualTo(6000);
            }
        }
        rolling.join();
        clock.advance(Duration.ofMinutes(10));

        assertThat(writer.board.size()).isEqualTo(6000);
        IntStream.range(0, ids).forEach(writer.board::show);
        assertThat(writer.board.page(0, ids)).hasSize(ids).allMatch(entry -> entry.score() == 3);
    }

    @Test
    void theKeysOfHiddenIdsAreSweptAndCleared() {
        TestBoard node = idle(windows("7d, all"));
        node.board.hide(1);
        node.board.scope("swept").add(1, 1);
        node.board.scope("cleared").add(1, 1);
        node.board.scope("kept").add(1, 1);
        node.board.scope("swept").remove(1);
        node.board.scope("cleared").clear();
        node.ranks.flush();

        clock.advance(Duration.ofDays(9));
        node.upkeep();
        node.board.show(1);

        assertThat(lines(node.board.scope("kept").window("all").top(9))).containsExactly("1:1=1");
        assertThat(dataKeys())
                .noneMatch(key -> key.endsWith("swept") || key.endsWith("cleared") || key.contains("side-"));
    }
}
