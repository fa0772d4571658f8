package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A forum whose board follows its comments without a pause. */
abstract class FollowTestBase extends BoardTestBase {

    static final String QUERY = "select post_id as id, created_at as event_time, points, category as scope from comment"
            + " where created_at >= :since and created_at < :until";

    Database database;

    @BeforeEach
    void followQuickly() {
        settings = settings.toBuilder()
                .followInterval(Duration.ofMillis(20))
                .followBudget(1.0)
                .build();
    }

    BoardBuilder following(String windows) {
        return following(windows, TestDatabase.H2);
    }

    BoardBuilder following(String windows, TestDatabase kind) {
        if (database == null) {
            database = closing(kind.create());
            sql("create table post (id bigint primary key, likes int, spam int)");
            sql("create table comment (post_id bigint, points int, category varchar(20), created_at timestamp(3) null,"
                    + " foreign key (post_id) references post (id) on delete cascade)");
            IntStream.rangeClosed(1, 9).forEach(id -> sql("insert into post values (" + id + ", 0, 0)"));
        }
        return windows(windows).rebuild(null).query(QUERY).dataSource(database.dataSource());
    }

    void sql(String statement) {
        database.jdbc().execute(statement);
    }

    void comment(int post, int points, Instant at) {
        database.jdbc().update("insert into comment values (?, ?, null, ?)", post, points, Timestamp.from(at));
    }

    static void awaitTop(TestBoard node, String window, String... expected) {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(node.top(window)).containsExactly(expected));
    }

    /** Waits until a whole check has begun and ended on one of these nodes. */
    static void awaitCheck(TestBoard... nodes) {
        LongSupplier checks = () -> Stream.of(nodes)
                .mapToLong(node -> node.metrics().activities().get("rebuild").runs())
                .sum();
        long before = checks.getAsLong();
        eventually().until(() -> checks.getAsLong() >= before + 2);
    }

    static void awaitHealth(TestBoard node, String problem) {
        eventually()
                .untilAsserted(
                        () -> assertThat(node.metrics().behind().orElse("")).contains(problem));
    }
}
