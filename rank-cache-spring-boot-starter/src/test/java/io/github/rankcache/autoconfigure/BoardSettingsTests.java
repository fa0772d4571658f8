package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.internal.Boards;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.LogCapture;
import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.SerializationUtils;

/** Boards joined to a real cache and a real counter. */
class BoardSettingsTests {
    private final Database database = Hosts.blog();
    private final AtomicBoolean sqlDown = new AtomicBoolean();

    record Post(long id, String title, Long views) {}

    @AfterEach
    void close() {
        database.close();
    }

    private ApplicationContextRunner blog(String... properties) {
        DataSource switchable = new DelegatingDataSource(database.dataSource()) {
            @Override
            public Connection getConnection() throws SQLException {
                if (sqlDown.get()) {
                    throw new SQLException("Connection refused", "08001");
                }
                return super.getConnection();
            }
        };
        return Hosts.minimal()
                .withBean(DataSource.class, () -> switchable)
                .withPropertyValues(
                        "rankcache.boards.hot.details=post",
                        "rankcache.boards.hot.views=post",
                        "rankcache.views.post.table=post",
                        "rankcache.caches.post.query=select id, title from post")
                .withPropertyValues(properties);
    }

    @Test
    void detailsBindToTheCallersClass() {
        blog("rankcache.boards.plain.windows=7d", "rankcache.boards.counted.views=post")
                .run(context -> {
                    RankService ranks = context.getBean(RankService.class);
                    ranks.names().forEach(name -> ranks.board(name).add(2, 1));
                    RankEntry entry = ranks.board("hot").top(1).get(0);

                    assertThat(entry.details(Post.class)).isEqualTo(new Post(2, "Two", 100L));
                    assertThat(ranks.board("counted")
                                    .top(1)
                                    .get(0)
                                    .details(Post.class)
                                    .views())
                            .isEqualTo(100);
                    assertThat(SerializationUtils.clone((Serializable) entry.details()))
                            .isEqualTo(entry.details());
                    assertThatThrownBy(() -> entry.details().put("title", ""))
                            .isInstanceOf(UnsupportedOperationException.class);
                    assertThatThrownBy(() -> ranks.board("plain").top(1).get(0).details(Post.class))
                            .hasMessageContaining("sets details, views or counts");
                });
    }

    @Test
    void anEntryThatATestBuildsBindsToo() {
        record Card(long id, String shortTitle, Instant at, DayOfWeek day, BigDecimal price) {}
        Card card =
                new Card(7, "Bread", Instant.parse("2026-03-02T12:00:00Z"), DayOfWeek.MONDAY, new BigDecimal("1.50"));
        Map<String, Object> fields =
                Map.of("id", 7, "short_title", "Bread", "at", card.at(), "day", card.day(), "price", card.price());

        assertThat(new RankEntry(1, "7", 12, fields).details(Card.class)).isEqualTo(card);
    }

    @Test
    void aBoardIsPagedAsARepositoryIs() {
        blog().run(context -> {
            Board hot = context.getBean(RankService.class).board("hot");
            assertThat(hot.page(Pageable.unpaged())).isEmpty();
            List.of(1, 2, 3).forEach(id -> hot.add(id, id));

            Page<Post> first = hot.page(PageRequest.of(0, 2)).map(entry -> entry.details(Post.class));

            assertThat(first).extracting(Post::title).containsExactly("<Three>", "Two");
            assertThat(first.getTotalElements()).isEqualTo(3);
            assertThat(hot.page(first.nextPageable()))
                    .extracting(RankEntry::rank)
                    .containsExactly(3L);
            assertThat(hot.page(PageRequest.of(Integer.MAX_VALUE, 10_000)).getTotalElements())
                    .isEqualTo(3);
            assertThat(hot.page(Pageable.unpaged())).hasSize(3);
            assertThatThrownBy(() -> hot.page(PageRequest.of(0, 2, Sort.by("title"))))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("title");
        });
    }

    @Test
    void whileSqlIsDownARankingHasLiveScoresAndWhatRedisKnows() {
        blog().run(context -> {
            Board hot = context.getBean(RankService.class).board("hot");
            Monitored board = context.getBean(Boards.class).monitored().get(0);
            hot.add(1, 2);
            hot.add(2, 1);
            assertThat(hot.top(5)).hasSize(2);
            sqlDown.set(true);
            database.jdbc().execute("insert into post values (4, 'Four', 7)");
            hot.add(2, 5);
            hot.add(3, 1);
            hot.add(4, 9);

            assertThat(hot.top(5)).extracting(RankEntry::score).containsExactly(6.0, 2.0, 1.0);
            assertThat(hot.top(5))
                    .extracting(entry -> entry.details(Post.class))
                    .containsExactly(new Post(2, "Two", 100L), new Post(1, "One", 100L), new Post(3, "<Three>", null));
            assertThat(hot.page(0, 1).get(0).details()).isEmpty();
            assertThat(board.behind().orElseThrow()).contains("SQL does not answer");

            sqlDown.set(false);
            eventually().untilAsserted(() -> {
                assertThat(hot.top(1).get(0).details(Post.class)).isEqualTo(new Post(4, "Four", 7L));
                assertThat(board.behind()).isEmpty();
            });
        });
    }

    @Test
    void aRebuildCountsTheEventsOfTheLastSecondsToo() {
        blog("rankcache.boards.hot.query=select post_id as id, created_at as event_time from comment")
                .run(context -> {
                    database.jdbc()
                            .execute(
                                    "insert into comment values (1, current_timestamp), (2, dateadd(hour, -1, current_timestamp))");

                    assertThat(context.getBean(RankService.class).rebuild("hot"))
                            .isEqualTo(2);
                });
    }

    @Test
    void theLiveCountReplacesAColumnNamedViews() {
        try (LogCapture log = LogCapture.start()) {
            blog("rankcache.caches.post.query=select id, title, 1 as views from post")
                    .run(context -> {
                        Board hot = context.getBean(RankService.class).board("hot");
                        hot.add(1, 1);

                        assertThat(hot.top(1).get(0).details()).containsEntry("views", 100L);
                        assertThat(log.warnings()).isEmpty();
                    });
        }
    }
}
