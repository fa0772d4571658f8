package io.github.rankcache.cache.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CollectionsTests extends CacheTestBase {
    record Comment(int id, int postId) {}

    @ParameterizedTest
    @MethodSource(DATABASES)
    void listKeepsTheNewestRowsOfEachKey(TestDatabase kind) {
        open(kind);
        sql("create table remark (id int primary key, post_id int)");
        database.jdbc()
                .batchUpdate(
                        "insert into remark values (?, ?)",
                        IntStream.range(0, 450)
                                .mapToObj(id -> new Object[] {id, id % 3})
                                .toList());
        Running node = start(query("select * from remark")
                .type(CacheType.LIST)
                .key(List.of("postId"))
                .orderBy("Id DESC")
                .limit(100));
        PreloadedCache<List<Comment>> comments = node.registry().list("post", Comment.class);
        List<Comment> newest = IntStream.range(0, 100)
                .mapToObj(i -> new Comment(448 - 3 * i, 1))
                .toList();

        assertThat(comments.get(1)).contains(newest);
        assertThat(template().opsForList().index(key(1), 0)).isEqualTo("{\"id\":448,\"post_id\":1}");
        comments.evict(1);
        assertThat(comments.get(1)).contains(newest);
        comments.evict(1);
        comments.evict(2);
        assertThat(comments.getAll(List.of(2, 9, 1))).containsOnlyKeys(1, 2).containsEntry(1, newest);
        assertThat(node.loads()).isEqualTo(2);
    }

    @Test
    void scatteredRowsOfAHandlerKeepTheirOrder() {
        Running node = start(handler(() -> IntStream.range(0, 9000).mapToObj(id -> new Comment(id, id % 3)))
                .type(CacheType.LIST)
                .key(List.of("post_id"))
                .valueField("id")
                .limit(2500));

        Map<Integer, List<Integer>> lists =
                node.registry().list("post", Integer.class).getAll(List.of(0, 1, 2));

        assertThat(lists)
                .hasSize(3)
                .allSatisfy((post, ids) -> assertThat(ids)
                        .isEqualTo(IntStream.range(0, 2500)
                                .mapToObj(i -> post + 3 * i)
                                .toList()));
    }

    @Test
    void setHoldsDistinctBareValuesUpToItsLimit() {
        Running node =
                start(handler(() -> IntStream.range(0, 6000).mapToObj(i -> Map.of("id", 1, "tag", "t" + i / 1100)))
                        .type(CacheType.SET)
                        .valueField("tag")
                        .limit(4));

        assertThat(template().opsForSet().members(key(1))).containsExactlyInAnyOrder("t0", "t1", "t2", "t3");
        assertThat(node.registry().set("post", String.class).get(1)).contains(Set.of("t0", "t1", "t2", "t3"));
    }

    @Test
    void failedReloadShowsNoHalfList() {
        AtomicReference<Supplier<Stream<Comment>>> rows = new AtomicReference<>(() -> Stream.of(new Comment(1, 1)));
        Running node =
                start(handler(() -> rows.get().get()).type(CacheType.LIST).key(List.of("post_id")));

        rows.set(() -> IntStream.range(0, 7000).mapToObj(id -> new Comment(1 / (6999 - id), id % 2)));
        assertThatThrownBy(node::reload).isInstanceOf(RankCacheException.class).hasMessageContaining("by zero");
        assertThat(node.registry().list("post", Comment.class).getAll(List.of(0, 1)))
                .containsExactly(entry(1, List.of(new Comment(1, 1))));

        rows.set(() -> Stream.of(new Comment(2, 1)));
        node.reload();
        assertThat(node.registry().list("post", Comment.class).getAll(List.of(0, 1)))
                .containsExactly(entry(1, List.of(new Comment(2, 1))));
    }

    @Test
    void draftsThatAnEarlierReleaseLeftAreDeleted() {
        Running node = start(handler(() -> Stream.of(new Comment(1, 1))).type(CacheType.LIST));
        String index = redis.keys(namespace + ":cache-index:").iterator().next();
        template().opsForHash().put(index.replace("-index:", "-drafts:"), key(1), "1710301826672 9");
        template().opsForList().rightPush(index.replace("-index:", "-draft:") + ":" + key(1), "half");

        node.reload();

        assertThat(redis.keys(namespace + ":cache-draft")).isEmpty();
    }

    @Test
    void anyTextReachesAListUnchangedByReloadAndByRefresh() {
        String title = "\0\t\n\"\\n/ 你好 😀 12345678901234567890";
        posts(TestDatabase.H2, 1);
        retitle(1, title);
        Running node = start(postQuery().type(CacheType.LIST).valueField("title"));
        assertThat(template().opsForList().range(key(1), 0, -1)).containsExactly(title);

        retitle(1, title + "!");
        node.registry().list("post", String.class).refresh(1);

        assertThat(template().opsForList().range(key(1), 0, -1)).containsExactly(title + "!");
    }
}
