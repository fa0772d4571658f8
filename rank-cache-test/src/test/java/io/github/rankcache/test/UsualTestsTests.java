package io.github.rankcache.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.ViewStore;
import java.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.transaction.AfterTransaction;
import org.springframework.test.context.transaction.BeforeTransaction;
import org.springframework.transaction.annotation.Transactional;

/** What applications do in their tests: a mocked clock, a ViewStore, and fixtures that are committed. */
@SpringBootTest(
        classes = {Blog.class, UsualTestsTests.Store.class},
        properties = {"rankcache.views.stored.store=store", "rankcache.startup-timeout=10s"})
@Transactional
@DirtiesContext
class UsualTestsTests {
    @MockitoBean
    Clock clock;

    @Autowired
    RankCacheTester tester;

    @Autowired
    RankService ranks;

    @Autowired
    JdbcTemplate jdbc;

    @Component("store")
    record Store(JdbcTemplate jdbc) implements ViewStore {
        @Override
        public Map<String, Long> load(Collection<String> ids) {
            return jdbc.queryForList("select id, total from stored").stream()
                    .collect(Collectors.toMap(row -> String.valueOf(row.get("id")), row -> (Long) row.get("total")));
        }

        @Override
        public Set<String> add(String batchId, Map<String, Long> views) {
            views.forEach((id, count) -> jdbc.update("update stored set total = total + ? where id = ?", count, id));
            return Set.of();
        }
    }

    @BeforeTransaction
    void commitFixture() {
        assertThat(ranks.board("hot").size()).isZero();
        jdbc.execute("create table if not exists stored (id bigint, total bigint)");
        jdbc.execute(
                "insert into post (id, title, hidden, view_count, comment_count) values (1, 'Bread', false, 0, 0)");
        jdbc.execute("insert into comment (id, post_id) values (1, 1)");
    }

    @AfterTransaction
    void deleteFixture() {
        jdbc.execute("delete from comment; delete from post");
    }

    @RepeatedTest(2)
    void aStoreAndABoardSeeTheTestsRows(@Autowired ViewCounter views) {
        jdbc.execute("insert into stored values (1, 40)");
        views.views("stored").record(1);

        tester.settle();

        assertThat(views.views("stored").count(1)).isEqualTo(41);
        assertThat(ranks.board("hot").size()).isEqualTo(1);
    }
}
