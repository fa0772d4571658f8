package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.RedisStack;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("full")
class AtRestTests extends Drill {
    private static final int OF_EACH_KIND = 100;
    private static final Duration PERIOD = Duration.ofSeconds(10);

    /** The limit on commands leaves following aside, and the one on threads does not. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threeHundredIdleEntriesCostAFewThreadsAndCommandsAndShutdownLeavesNothing(boolean following) {
        open(RedisStack.configured());
        RedisNode server = redis.masters().get(0);
        String checks = following ? "auto" : "none";
        blog.set("boards.hot.rebuild", checks).set("caches.post.reload", checks);
        for (int i = 1; i < OF_EACH_KIND; i++) {
            blog.set("boards.board" + i + ".windows", "7d, all")
                    .set("boards.board" + i + ".rebuild", checks)
                    .set("caches.cache" + i + ".reload", checks)
                    .set(
                            "boards.board" + i + ".query",
                            "select post_id as id, created_at as event_time from comment"
                                    + " where created_at >= :since and created_at < :until")
                    .set("views.counter" + i + ".table", "post")
                    .set("caches.cache" + i + ".query", "select id, title from post");
        }
        blog.set("views.post.sync-interval", "10s");
        Set<Thread> before = ourThreads();
        int clientsBefore = Integer.parseInt(server.info("connected_clients"));

        try (Host host = blog.start()) {
            assertThat(host.posts().get(1)).isPresent();
            // The first period may still hold the end of start-up.
            eventually().atMost(PERIOD.multipliedBy(6)).untilAsserted(() -> {
                long scripts = scriptsRun(server);
                long began = System.nanoTime();
                eventually()
                        .during(PERIOD)
                        .pollInterval(Duration.ofMillis(200))
                        .untilAsserted(() -> assertThat(ourThreads().size() - before.size())
                                .as("threads")
                                .isLessThanOrEqualTo(20));
                double perSecond = (scriptsRun(server) - scripts) / ((System.nanoTime() - began) / 1e9);
                assertThat(perSecond)
                        .as("commands a second")
                        .isBetween(1.0, following ? Double.MAX_VALUE : 30.0 * serversAsked());
            });
        }

        assertThat(ourThreads()).isSubsetOf(before);
        eventually().until(() -> Integer.parseInt(server.info("connected_clients")) <= clientsBefore);
    }

    /** A Cluster is asked slot by slot, so only a single server has the low figure. */
    private int serversAsked() {
        return redis.masters().size() == 1 ? 1 : 20;
    }

    private static Set<Thread> ourThreads() {
        Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
        threads.removeIf(thread -> !thread.getName().startsWith("rankcache-"));
        return threads;
    }

    /** Counts all that we send: scripts, and plain reads of strings. */
    private static long scriptsRun(RedisNode server) {
        return Pattern.compile("cmdstat_(?:eval|evalsha|mget):calls=(\\d+)")
                .matcher(server.text("INFO", "commandstats"))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }
}
