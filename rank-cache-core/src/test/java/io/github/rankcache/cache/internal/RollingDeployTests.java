package io.github.rankcache.cache.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.internal.definition.Preload;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Old and new nodes run side by side, and the new query has another column. */
class RollingDeployTests extends CacheTestBase {
    @ParameterizedTest
    @EnumSource(names = {"WAIT", "NONE"})
    @Tag("full")
    void rowsOfTheOldShapeGoOnceTheOldNodesHave(Preload preload) {
        posts(TestDatabase.H2, 2);
        Running old = start(query("select id from post").preload(preload));
        awaitCheckIns(1);
        Running current = start(postQuery().preload(preload));

        awaitCheckIns(2);
        old.posts().refresh(1);
        long reloads = old.reloads() + current.reloads();
        for (int i = 0; i < 2; i++) {
            clock.advance(Duration.ofSeconds(30));
            awaitCheckIns(2);
        }
        assertThat(old.reloads() + current.reloads()).as("while both run").isEqualTo(reloads);
        assertThat(stored(1)).doesNotContain("title");

        old.node().stop();
        clock.advance(Duration.ofSeconds(45));

        eventually().until(() -> old.reloads() + current.reloads() == reloads + 1);
        assertThat(dataKeys()).hasSize(preload == Preload.NONE ? 0 : 2);
        assertThat(current.title(1)).isEqualTo("v1");
        // The second check-in shows that the job has finished the run that made the first.
        for (int i = 0; i < 2; i++) {
            clock.advance(Duration.ofMinutes(5));
            template().opsForHash().put(namespace + ":cache-state:1:{post}", "joined", "wake " + i);
            awaitCheckIns(1);
        }
        assertThat(old.reloads() + current.reloads()).isEqualTo(reloads + 1);
    }

    @Test
    void reloadByAnOldNodeIsRepeatedOnceItHasGone() {
        posts(TestDatabase.H2, 1);
        Running old = start(query("select id from post"));
        Running current = start(postQuery());
        old.reload();
        old.node().stop();
        assertThat(current.title(1)).isNull();

        clock.advance(Duration.ofSeconds(45));

        eventually().until(() -> "v1".equals(current.title(1)));
    }
}
