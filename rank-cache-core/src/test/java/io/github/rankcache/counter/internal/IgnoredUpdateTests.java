package io.github.rankcache.counter.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Triggers and policies that skip post 1 without an error. Posts 1, 12 and 23 share a shard. */
@Tag("full")
class IgnoredUpdateTests {
    private Site site;
    private @Nullable HikariDataSource restricted;

    @AfterEach
    void close() {
        site.close();
        if (restricted != null) {
            restricted.close();
        }
    }

    private TestCounter open(TestDatabase kind) {
        site = new Site(kind);
        site.posts(30);
        return site.inTable().dailyTable("post_daily");
    }

    /** Returns a counter whose user does not own the table, and so is subject to its policies. */
    private TestCounter openWithPolicies(String policies) {
        TestCounter counter = open(TestDatabase.POSTGRESQL);
        String role = TestRedis.namespace();
        site.sql("create role %1$s login; grant all on post to %1$s; grant all on schema public to %1$s"
                .formatted(role));
        site.sql("alter table post enable row level security; " + policies);
        restricted = site.newPool();
        restricted.setUsername(role);
        return counter.dataSource(restricted);
    }

    private void assertPostOneWaits(Running node, String cause, String cure) {
        Site.record(node, 1, 5);
        Site.record(node, 12, 2);

        assertThatExceptionOfType(SourceUnavailableException.class)
                .isThrownBy(node.views()::sync)
                .withMessageContainingAll("id \"1\" refuses", cause);
        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(0L, 2L);
        assertThat(site.number("select sum(views) from post_daily")).isEqualTo(2);
        assertThat(node.figure("no-row")).isZero();

        site.sql(cure);
        assertThat(node.views().sync()).isEqualTo(5);
        assertThat(site.stored(1)).isEqualTo(5);
        assertThat(site.number("select sum(views) from post_daily")).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"update on post, null", "update on post, old", "insert on post_daily, null"})
    void triggerThatSkipsAWriteIsNamedAndLosesNothing(String event, String result) {
        Running node = start(TestDatabase.POSTGRESQL);
        site.sql("create function skip() returns trigger language plpgsql as 'begin return " + result + "; end'");
        site.sql("create trigger skipping before " + event + " for each row when (new.id = 1) execute function skip()");

        assertPostOneWaits(node, "trigger", "drop function skip cascade");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void triggerThatKeepsTheOldCountIsNamedAndLosesNothing(TestDatabase kind) {
        Running node = start(kind);
        site.sql("create trigger keeping before update on post for each row"
                + " set new.view_count = if(old.id = 1, old.view_count, new.view_count)");

        assertPostOneWaits(node, "trigger", "drop trigger keeping");
    }

    private Running start(TestDatabase kind) {
        TestCounter counter = open(kind);
        return site.start(counter);
    }

    @Test
    @SuppressWarnings("try")
    void policyThatForbidsTheUpdateIsToldFromALock() throws Exception {
        TestCounter counter = openWithPolicies("create policy reads on post for select using (true);"
                + " create policy writes on post for update using (id <> 1)");
        Running node = site.start(counter);

        assertPostOneWaits(node, "row-level security", "alter policy writes on post using (true)");

        List.of(1, 12).forEach(node.views()::record);
        try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            assertThat(node.views().sync()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "create policy mine on post using (id <> 1)",
        "create policy every on post using (true); create policy mine on post as restrictive using (id <> 1)",
        "create policy theirs on post to postgres using (true)"
    })
    void policyThatCanHideRowsStopsStartUpUnlessTheUserIsExempt(String policies) {
        TestCounter counter = openWithPolicies(policies);

        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> site.start(counter))
                .withMessageContainingAll("rankcache.views.post.table", "row-level security", "data-source");

        Running owner = site.start(site.inTable());
        owner.views().record(1);
        assertThat(owner.views().sync()).isEqualTo(1);
    }

    @Test
    void policyThatBeginsToHideRowsLaterLosesNothingAndGivesNoCountOfZero() {
        TestCounter counter = openWithPolicies("create policy mine on post using (true)");
        Running node = site.start(counter);
        assertThat(node.views().count(999)).isZero();

        site.sql("alter policy mine on post using (id <> 1)");

        assertThatExceptionOfType(SourceUnavailableException.class)
                .isThrownBy(() -> node.views().count(1))
                .withMessageContaining("row-level security");
        assertPostOneWaits(node, "row-level security", "alter policy mine on post using (true)");
    }
}
