package io.github.rankcache.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("full")
class ClusterSpreadTests extends Drill {

    private static final int ROWS = 6000;

    @ParameterizedTest
    @EnumSource
    void countersAndCachesUseEveryMasterAndAReloadIsBatched(Driver driver) {
        open(RedisStack.configured().with(Topology.CLUSTER).with(driver));
        blog.insertPosts(Blog.UNREAD_POST + 1, ROWS);
        Host host = blog.set("views.post.sync-interval", "1h").start();
        IntStream.rangeClosed(1, ROWS).forEach(host.views()::record);
        host.flush();

        for (RedisNode master : redis.masters()) {
            assertThat(master.keys(blog.namespace + ":cache:post:")).hasSizeGreaterThan(ROWS / 4);
            assertThat(master.keys(blog.namespace + ":view")).isNotEmpty();
            master.call("CONFIG", "RESETSTAT");
        }

        assertThat(host.bean(PreloadRegistry.class).reload("post").loaded()).isEqualTo(ROWS);
        // A round trip for each row would show as at least one read from a socket for each.
        assertThat(redis.masters().stream()
                        .mapToLong(master -> Long.parseLong(master.info("total_reads_processed")))
                        .sum())
                .isLessThan(ROWS);
    }
}
