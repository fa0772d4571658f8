package io.github.rankcache.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.internal.monitor.Monitored.Kind;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class StoredEntriesTests {
    static Stream<RedisStack> stacks() {
        RedisStack plain = RedisStack.configured();
        RedisStack cluster = plain.with(Topology.CLUSTER);
        return Boolean.getBoolean("rankcache.test.full")
                ? Stream.of(plain, plain.with(Topology.PROXIED), cluster, cluster.with(Driver.JEDIS))
                : Stream.of(plain);
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void whatIsNoLongerConfiguredIsListedAndCanBeDeletedAlone(RedisStack stack) {
        try (TestRedis redis = TestRedis.start(stack);
                Database database = Hosts.blog()) {
            var host = Hosts.withSql(redis, database)
                    .withPropertyValues("rankcache.namespace=shop*", "rankcache.boards.hot-posts.windows=7d");
            host.withPropertyValues(
                            "rankcache.boards.hot.windows=7d",
                            "rankcache.views.old-views.unique-visitors=true",
                            "rankcache.caches.old.query=select id, title from post",
                            "rankcache.caches.old.prefix=old:",
                            "rankcache.caches.renamed.query=select id, title from post",
                            "rankcache.caches.renamed.prefix=post:")
                    .run(context -> {
                        RankService ranks = context.getBean(RankService.class);
                        ranks.board("hot-posts").add(1, 1);
                        for (int id = 0; id < 1000; id++) {
                            ranks.board("hot").scope("x").add(id, 1);
                        }
                        context.getBean(ViewCounter.class).views("old-views").record(1, "ann");
                        context.getBean(DelayedTasks.class).schedule("Mail_2:eu", "1", "", Duration.ofDays(1));
                    });
            Set<String> foreign = Set.of("shopping:rank:{hot}:layout", "shop*:staging:rank:{hot}:layout", "old:other");
            foreign.forEach(key -> redis.template().opsForValue().set(key, "kept"));

            host.withPropertyValues(
                            "rankcache.caches.post.query=select id, title from post",
                            "rankcache.caches.post.prefix=post:")
                    .run(context -> {
                        StoredEntries stored = new StoredEntries(context.getBean(NodeStatus.class));
                        JsonNode report = JsonMapper.shared().valueToTree(stored.report());
                        assertThat(report.at("/boards/hot-posts/keys").asInt())
                                .isEqualTo(redis.keys("shop").stream()
                                        .filter(key -> key.contains("{hotposts}"))
                                        .count());
                        assertThat(report.at("/unused/boards").propertyNames()).containsExactly("hot");
                        assertThat(report.at("/unused/boards/hot/bytes").asLong())
                                .isBetween(50_000L, 500_000L);
                        assertThat(report.at("/unused/caches").propertyNames()).containsExactly("old", "renamed");
                        assertThatIllegalArgumentException()
                                .isThrownBy(() -> stored.delete(Kind.BOARD, "hotposts"))
                                .withMessageContaining("in use");

                        assertThat(JsonMapper.shared().<JsonNode>valueToTree(stored.delete(Kind.BOARD, "hot")))
                                .isEqualTo(report.at("/unused/boards/hot"));
                        stored.delete(Kind.COUNTER, "old-views");
                        stored.delete(Kind.CACHE, "old");
                        stored.delete(Kind.CACHE, "renamed");
                        stored.delete(Kind.QUEUE, "Mail_2:eu");

                        assertThat(JsonMapper.shared()
                                        .<JsonNode>valueToTree(stored.report())
                                        .get("unused"))
                                .isEmpty();
                        assertThat(redis.keys(""))
                                .filteredOn(key -> key.matches(".*(old|renamed|Mail|\\{hot}).*"))
                                .containsExactlyInAnyOrderElementsOf(foreign);
                        assertThat(redis.keys("post:")).hasSize(3);
                        assertThat(context.getBean(RankService.class)
                                        .board("hot-posts")
                                        .size())
                                .isEqualTo(1);
                    });
        }
    }
}
