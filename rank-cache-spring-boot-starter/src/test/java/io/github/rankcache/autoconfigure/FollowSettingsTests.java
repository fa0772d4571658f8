package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestRedis;
import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings that say how often, and in which zone, a source is read. */
class FollowSettingsTests {

    @AutoClose
    private final Database database = Hosts.blog();

    @ParameterizedTest
    @CsvSource({"3%, 0.03", "3 %, 0.03", "0.5%, 0.005"})
    void theBudgetIsAPercentage(String budget, double share) {
        Hosts.minimal()
                .withPropertyValues("rankcache.follow-interval=250ms", "rankcache.follow-budget=" + budget)
                .run(context -> assertThat(context.getBean(Node.class).settings())
                        .returns(Duration.ofMillis(250), NodeSettings::followInterval)
                        .returns(share, NodeSettings::followBudget));
    }

    @Test
    void aQueryWithoutEventTimeRanksAColumnOverAllTimeAndFollowsIt() {
        database.jdbc().update("update post set view_count = id");

        Hosts.withSql(TestRedis.shared(), database)
                .withPropertyValues(
                        "rankcache.follow-interval=100ms",
                        "rankcache.follow-budget=100%",
                        "rankcache.boards.top.rebuild=AUTO",
                        "rankcache.boards.top.query=select id, view_count as points from post")
                .run(context -> {
                    Board top = context.getBean(RankService.class).board("top");
                    assertThat(top.top(5)).isEqualTo(top.window("all").top(5));
                    assertThat(top.top(5)).extracting(RankEntry::id).containsExactly("3", "2", "1");

                    database.jdbc().update("update post set view_count = 9 where id = 1");

                    eventually()
                            .untilAsserted(() -> assertThat(top.top(5))
                                    .extracting(RankEntry::score)
                                    .containsExactly(9.0, 3.0, 2.0));
                });
    }

    @ParameterizedTest
    @CsvSource({"Asia/Shanghai, '', Shanghai", "'', Asia/Shanghai, Shanghai", "America/Lima, Asia/Shanghai, Lima"})
    void aTimeStampIsInSqlZoneOrElseInHibernates(String sqlZone, String hibernateZone, String city) {
        database.jdbc().execute("""
                create table visit (city varchar(9), local_time timestamp);
                insert into visit values
                  ('Shanghai', '2026-03-02 19:55:00'), ('London', '2026-03-02 11:55:00'), ('Lima', '2026-03-02 06:55:00')""");

        Hosts.withSql(TestRedis.shared(), database)
                .withBean(Clock.class, () -> MovableClock.at("2026-03-02T12:00:00Z"))
                .withPropertyValues(
                        "rankcache.sql-zone=" + sqlZone,
                        "spring.jpa.properties.hibernate.jdbc.time_zone=" + hibernateZone,
                        "rankcache.boards.now.windows=15m",
                        "rankcache.boards.now.query=select city as id, local_time as event_time from visit"
                                + " where local_time >= :since and local_time < :until")
                .run(context -> assertThat(
                                context.getBean(RankService.class).board("now").top(5))
                        .extracting(RankEntry::id)
                        .containsExactly(city));
    }
}
