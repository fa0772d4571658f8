package io.github.rankcache.cache.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocalCopiesTests extends CacheTestBase {
    private CacheDefinitionBuilder local() {
        return postQuery().local(true).localTtl(Duration.ofHours(1));
    }

    private static void awaitCopy(Running node, long id) {
        eventually().until(() -> {
            double before = node.gets("local");
            node.title(id);
            return node.gets("local") > before;
        });
    }

    @Test
    void everyNodeDropsItsCopyWhenAKeyChanges() {
        posts(TestDatabase.H2, 1);
        Running reader = start(local());
        Running writer = start(local());
        List<Runnable> changes = List.of(
                () -> writer.posts().refresh("1"),
                () -> writer.posts().evict(CacheKey.of(1)),
                writer::reload,
                () -> inTransaction(() -> writer.posts().refresh(1)));

        for (Runnable change : changes) {
            awaitCopy(reader, 1);
            awaitCopy(writer, 1);
            String title = "change " + changes.indexOf(change);
            retitle(1, title);
            change.run();

            assertThat(writer.title(1)).isEqualTo(title);
            eventually().until(() -> title.equals(reader.title(1)));
        }
    }

    @Test
    void copyLastsNoLongerThanItsTimeToLive() {
        posts(TestDatabase.H2, 1);
        Running node = start(local().localTtl(Duration.ofMillis(300)));
        awaitCopy(node, 1);

        template().opsForValue().set(key(1), "{\"title\":\"unannounced\"}");

        eventually().until(() -> "unannounced".equals(node.title(1)));
    }

    @Test
    void copiesAreDroppedWhenTheSubscriptionBreaks() {
        redis = closing(TestRedis.start());
        posts(TestDatabase.H2, 1);
        Running node = start(local());
        awaitCopy(node, 1);
        template().opsForValue().set(key(1), "{\"title\":\"unannounced\"}");
        assertThat(node.title(1)).isEqualTo("v1");

        redis.nodes().forEach(server -> server.call("CLIENT", "KILL", "TYPE", "pubsub"));

        eventually().until(() -> "unannounced".equals(node.title(1)));
        awaitCopy(node, 1);
    }

    @Test
    void valueReadBeforeADropIsNotKeptAfterIt() {
        posts(TestDatabase.H2, 1);
        LocalCopies copies = start(local()).part().local();
        Target target = new Target(CacheKey.of(1), key(1));

        for (Runnable drop : List.<Runnable>of(() -> copies.drop(target.key()), copies::dropAll)) {
            LocalCopies.Ticket ticket = copies.ticket(target.key());
            drop.run();
            copies.keep(ticket, target, new Value(List.of(new byte[] {'1'})));
            assertThat(copies.find(1)).isNull();
        }
    }

    @Test
    void numbersWithOneHashKeepTheirOwnCopies() {
        posts(TestDatabase.H2, 1);
        LocalCopies copies = start(local()).part().local();
        eventually().until(copies::isListening);
        List<Long> ids = List.of(2L, 2L << 32);

        for (long id : ids) {
            Target target = new Target(CacheKey.of(id), "key" + id);
            copies.keep(copies.ticket(target.key()), target, new Value(List.of(new byte[] {'1'})));
        }

        assertThat(ids).allMatch(id -> copies.find(id).target().redisKey().equals("key" + id));
        copies.drop(CacheKey.of(ids.get(1)));
        assertThat(copies.find(ids.get(1))).isNull();
        assertThat(copies.find(ids.get(0))).isNotNull();
    }

    record Tagged(long id, List<String> tags) {}

    record Frozen(long id, List<String> tags) {
        Frozen {
            tags = List.copyOf(tags);
        }
    }

    static final class Bean {
        public List<String> tags;
    }

    @Test
    void onlyWhatCannotBeChangedIsShared() {
        Running node = start(handler(() -> Stream.of(new Tagged(1, List.of("a"))))
                .local(true)
                .localTtl(Duration.ofHours(1)));
        PreloadRegistry registry = node.registry();
        awaitCopy(node, 1);

        registry.cache("post", Tagged.class).get(1).orElseThrow().tags().clear();
        registry.cache("post", Bean.class).get(1).orElseThrow().tags.clear();
        Map<?, ?> map = registry.cache("post", Map.class).get(1).orElseThrow();
        ((List<?>) map.get("tags")).clear();
        map.clear();

        assertThat(registry.cache("post", Tagged.class).get(1).orElseThrow().tags())
                .containsExactly("a");
        assertThat(registry.cache("post", Bean.class).get(1).orElseThrow().tags).containsExactly("a");
        assertThat(registry.cache("post", Map.class).get(1)).contains(Map.of("id", 1, "tags", List.of("a")));
        PreloadedCache<Frozen> frozen = registry.cache("post", Frozen.class);
        eventually()
                .until(() -> System.identityHashCode(frozen.get(1).orElseThrow())
                        == System.identityHashCode(frozen.get("1").orElseThrow()));
    }

    @Test
    void holdsNoMoreThanItsSizeAndNamesTheHottestKeys() {
        posts(TestDatabase.H2, 200);
        Running node = start(local().localMaxSize(20));
        awaitCopy(node, 77);

        for (int id = 1; id <= 200; id++) {
            node.posts().getAll(List.of(id, 77));
        }

        assertThat((Long) node.part().describe().get("localSize")).isBetween(1L, 20L);
        assertThat(node.part().local().hottest()).contains("77");
    }
}
