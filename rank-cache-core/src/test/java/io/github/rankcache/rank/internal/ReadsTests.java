package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.transaction.support.TransactionOperations;

class ReadsTests extends BoardTestBase {
    @Test
    void tiesShareARankInEveryRead() {
        Board board = start("7d").board;
        Map.of("a", 101, "b", 100, "c", 100, "d", 99).forEach(board::add);
        assertThat(lines(board.top(9))).containsExactly("1:a=101", "2:b=100", "2:c=100", "4:d=99");
        assertThat(lines(board.page(2, 2))).containsExactly("2:c=100", "4:d=99");
        assertThat(board.find("c").orElseThrow().rank()).isEqualTo(2);
        assertThat(lines(board.around("d", 1))).containsExactly("2:c=100", "4:d=99");
        assertThat(lines(board.among(List.of("d", "x", "c", "b", "b"))))
                .containsExactly("2:b=100", "2:c=100", "4:d=99");
        assertThat(board.find("x")).isEmpty();
        assertThat(board.around("x", 1)).isEmpty();
        assertThat(board.top(0)).isEmpty();
        assertThat(board.page(Long.MAX_VALUE, 10_000)).isEmpty();
    }

    @Test
    void sumsAreExact() {
        TestBoard node = start("7d");
        for (double[] write : new double[][] {
            {1, 0.1},
            {1, 0.2},
            {2, 0.3},
            {3, 0x1p53 - 2},
            {3, 1},
            {4, 999_999_999.000001},
            {4, 0.000001},
            {5, 0.7},
            {5, -0.7}
        }) {
            node.board.add((int) write[0], write[1]);
            node.ranks.flush();
        }
        assertThat(node.top("7d"))
                .containsExactly("1:3=9007199254740991", "2:4=999999999.000002", "3:1=0.3", "3:2=0.3");
    }

    @Test
    void largeReadsAgreeWithThePlainOrder() {
        Board board = start("all").board;
        List<String> ids = IntStream.range(0, 12_000)
                .mapToObj(n -> String.format(Locale.ROOT, "%05d", n))
                .toList();
        ids.forEach(id -> board.add(id, 5000 - Integer.parseInt(id) / 3));
        List<String> expected = IntStream.range(0, 12_000)
                .mapToObj(n -> (n / 3 * 3 + 1) + ":" + ids.get(n) + "=" + (5000 - n / 3))
                .toList();
        assertThat(lines(board.top(10_000))).isEqualTo(expected.subList(0, 10_000));
        assertThat(lines(board.around("02000", 3000))).isEqualTo(expected.subList(0, 5001));
        assertThat(lines(board.among(ids.subList(1000, 11_000)))).isEqualTo(expected.subList(1000, 11_000));
    }

    private static BoardBuilder withRows(Predicate<String> hasRow) {
        return windows("7d")
                .details(likely -> ids -> new DetailsSource.Rows(
                        ids.stream().filter(hasRow).collect(Collectors.toMap(id -> id, id -> Map.of("id", id))),
                        false));
    }

    /** Each read meets ids without a row for the first time, and is compared with a board that never had them. */
    @ParameterizedTest
    @CsvSource({"SHARED, false", "FIRST, false", "SHARED, true"})
    void idsWithoutARowAreAsIfTheyWereNotOnTheBoard(Ties ties, boolean inTransaction) {
        Predicate<String> hasRow = id -> Integer.parseInt(id.substring(id.length() - 2)) % 7 >= 5;
        TestBoard node = start(withRows(hasRow).ties(ties));
        TransactionOperations around = inTransaction
                ? closing(TestDatabase.H2.create()).transactions()
                : TransactionOperations.withoutTransaction();
        List<BiFunction<Board, String, Object>> reads = List.of(
                (board, id) -> lines(board.top(5)),
                (board, id) -> lines(board.page(0, 99)),
                (board, id) -> lines(board.around(id + 12, 4)),
                (board, id) -> lines(board.around(id + 14, 2)),
                (board, id) -> lines(board.among(List.of(id + 13, id + 10, id + 12, id + 11, id + 14))),
                (board, id) -> board.find(id + 10),
                (board, id) -> board.percentile(id + 10));

        for (int i = 0; i < reads.size(); i++) {
            String prefix = i + "-";
            Board all = node.board.scope("all" + i);
            Board withRow = node.board.scope("with row" + i);
            for (int n = 10; n < 60; n++) {
                all.add(prefix + n, 100 - n / 3, clock.instant());
                if (hasRow.test(prefix + n)) {
                    withRow.add(prefix + n, 100 - n / 3, clock.instant());
                }
            }
            BiFunction<Board, String, Object> read = reads.get(i);

            Object answer = around.execute(status -> read.apply(all, prefix));

            assertThat(answer).as("read " + i).isEqualTo(read.apply(withRow, prefix));
            if (inTransaction) {
                eventually().until(() -> all.size() < 50);
            }
            assertThat(all.size()).as("after read " + i).isLessThan(50);
        }
    }

    @Test
    void thousandsOfDeletedLeadersTakeFewLookupsAndOnlyOnce() {
        AtomicInteger lookups = new AtomicInteger();
        Thread reader = Thread.currentThread();
        Board board = start(windows("7d")
                        .details(likely -> ids -> {
                            lookups.addAndGet(Thread.currentThread().equals(reader) ? 1 : 0);
                            return new DetailsSource.Rows(
                                    ids.stream()
                                            .filter(id -> Integer.parseInt(id) > 5000)
                                            .collect(Collectors.toMap(id -> id, id -> Map.of("title", "Post " + id))),
                                    false);
                        })
                        .views(likely ->
                                ids -> ids.stream().collect(Collectors.toMap(id -> id, id -> Long.parseLong(id) * 2))))
                .board;
        IntStream.rangeClosed(1, 6000).forEach(id -> board.add(id, 7000 - id));

        assertThat(lines(board.top(2))).containsExactly("1:5001=1999", "2:5002=1998");

        assertThat(lookups.getAndSet(0)).isLessThan(20);
        assertThat(board.size()).isEqualTo(1000);
        assertThat(board.top(1).get(0).details()).isEqualTo(Map.of("title", "Post 5001", "views", 10_002L));
        assertThat(lookups).hasValue(1);
    }

    @Test
    void readersWhoMeetTheSameIdsWithoutARowMissNoOther() {
        Board board = start(withRows(id -> Integer.parseInt(id) % 300 == 0)).board;
        IntStream.rangeClosed(1, 1500).forEach(id -> board.add(id, 2000 - id));

        assertThat(IntStream.range(0, 4)
                        .mapToObj(reader -> CompletableFuture.supplyAsync(
                                () -> lines(board.top(3)), work -> new Thread(work).start()))
                        .toList())
                .extracting(CompletableFuture::join)
                .containsOnly(List.of("1:300=1700", "2:600=1400", "3:900=1100"));
    }

    @Test
    void readersWhoShareAnAnswerCannotChangeItForEachOther() {
        Board board = start(windows("7d")
                        .details(likely -> ids -> new DetailsSource.Rows(
                                Map.of("a", Map.of("tags", new ArrayList<>(List.of("java")))), false)))
                .board;
        board.add("a", 1);
        Runnable reader = () -> IntStream.range(0, 500).forEach(call -> {
            List<?> tags = (List<?>) board.top(1).get(0).details().get("tags");
            assertThat(tags).hasSize(1);
            tags.clear();
        });

        IntStream.range(0, 8)
                .mapToObj(thread -> CompletableFuture.runAsync(reader, work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void aReadAnswersWithoutThemIfRedisRefusesToHideThem() {
        TestRedis server = closing(TestRedis.start());
        TestBoard node = closing(new TestBoard(
                        server.connectionFactory(), settings, clock, withRows(id -> Integer.parseInt(id) > 2500)))
                .start();
        IntStream.rangeClosed(1, 2600).forEach(id -> node.board.add(id, 3000 - id));
        assertThat(node.board.size()).isEqualTo(2600);
        server.masters().get(0).call("CONFIG", "SET", "min-replicas-to-write", "1");

        assertThat(lines(node.board.page(0, 2))).containsExactly("1:2501=499", "2:2502=498");

        assertThat(node.board.size()).isEqualTo(2600);
        server.masters().get(0).call("CONFIG", "SET", "min-replicas-to-write", "0");
    }

    @Test
    void aRowThatComesWhileAReadHidesItsIdIsNotLeftHidden() {
        AtomicBoolean published = new AtomicBoolean();
        Board board = start(withRows(id -> published.getAndSet(true))).board;
        board.add(1, 1);

        assertThat(board.find(1)).isEmpty();

        eventually().until(() -> board.size() == 1);
    }

    @Test
    void whileSqlIsDownTopPassesOverAboutAThousandIdsAndHidesNone() {
        Board board = start(windows("7d")
                        .details(likely -> ids -> new DetailsSource.Rows(
                                ids.stream()
                                        .filter(id -> id.matches("400|800|2900"))
                                        .collect(Collectors.toMap(id -> id, id -> Map.of())),
                                true)))
                .board;
        IntStream.rangeClosed(1, 3000).forEach(id -> board.add(id, 5000 - id));

        assertThat(board.top(5)).extracting(RankEntry::rank).containsExactly(400L, 800L);
        assertThat(lines(board.page(0, 1))).containsExactly("1:1=4999");
        assertThat(board.percentile(1)).hasValue(100);
        assertThat(board.size()).isEqualTo(3000);
    }

    @Test
    void healthShowsATopThatLackedARowAlthoughItFilledItsCount() {
        TestBoard node = start(windows("7d")
                .details(likely -> ids -> new DetailsSource.Rows(
                        ids.stream()
                                .filter(id -> !id.equals("lacking"))
                                .collect(Collectors.toMap(id -> id, id -> Map.of())),
                        ids.contains("lacking"))));
        node.board.add("lacking", 2);
        node.board.add("cached", 1);

        assertThat(lines(node.board.top(1))).containsExactly("2:cached=1");
        assertThat(node.metrics().behind().orElseThrow()).contains("SQL does not answer");
        node.board.page(1, 1);
        assertThat(node.metrics().behind()).isEmpty();
    }

    @Test
    void awkwardIdsAndScopesStayThemselves() {
        Board board = start("7d, all").board;
        List<String> texts = List.of(
                "{",
                "}",
                "{a}",
                "a:b",
                "*",
                " a b ",
                "😀",
                "9007199254740993",
                "9007199254740992",
                "stale",
                "%s",
                "\n",
                "x".repeat(512));
        texts.forEach(scope -> texts.forEach(id -> board.scope(scope).add(id, texts.indexOf(scope) + 1)));
        clock.advance(Duration.ofDays(1));
        for (String scope : texts) {
            assertThat(board.scope(scope).top(99))
                    .allMatch(entry -> entry.score() == texts.indexOf(scope) + 1)
                    .extracting(RankEntry::id)
                    .containsExactlyInAnyOrderElementsOf(texts);
        }
        assertThat(board.scope(9007199254740993L).find(9007199254740993L)).isPresent();
        assertThat(board.size()).isZero();
    }

    @Test
    void readingAnUnknownScopeStoresNothing() {
        Board board = start("7d, all, decay-1h").board;
        assertThat(board.scope("nobody").top(5)).isEmpty();
        assertThat(board.scope("nobody").window("decay-1h").size()).isZero();
        assertThat(dataKeys()).isEmpty();
    }

    @Test
    void misuseIsRefusedWithTheReason() {
        TestBoard node = start("7d, all");
        Board board = node.board;
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.window("today"))
                .withMessageContaining("Known: 7d, all");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.ranks.board("cold"))
                .withMessageContaining("Known: hot");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.add(1, Double.NaN))
                .withMessageContaining("NaN");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.add(1, Double.NEGATIVE_INFINITY))
                .withMessageContaining("Infinity");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.add(1, 1, clock.instant().plusSeconds(301)))
                .withMessageContaining("5 minutes");
        assertThatIllegalArgumentException().isThrownBy(() -> board.add(1.5, 1)).withMessageContaining("Double");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.add("x".repeat(513), 1))
                .withMessageContaining("512");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.add("\uD83D", 1))
                .withMessageContaining("Unicode");
        assertThatIllegalArgumentException().isThrownBy(() -> board.top(10_001)).withMessageContaining("10000");
        assertThatIllegalArgumentException().isThrownBy(() -> board.page(-1, 1)).withMessageContaining("offset");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> board.scope("a").scope("b"))
                .withMessageContaining("cannot have scopes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.ranks.rebuild("hot"))
                .withMessageContaining("query");
        board.add(1, 1, Instant.MIN);
        assertThat(node.top("ALL")).containsExactly("1:1=1");
        assertThat(board.size()).isZero();
    }

    @Test
    void aPercentileIsTheShareOfTheOthersThatAnIdBeats() {
        Board board = start("7d").board;
        board.add("a", 9);
        assertThat(board.percentile("a")).hasValue(0);
        Map.of("b", 5, "c", 5, "d", 5, "e", 1).forEach(board::add);

        assertThat(Stream.of("a", "b", "c", "d", "e")
                        .map(id -> board.percentile(id).orElseThrow()))
                .containsExactly(100.0, 25.0, 25.0, 25.0, 0.0);
        assertThat(board.percentile("x")).isEmpty();
        assertThat(board.scope("nobody").percentile("a")).isEmpty();
    }
}
