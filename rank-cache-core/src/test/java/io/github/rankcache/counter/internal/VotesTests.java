package io.github.rankcache.counter.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.Counter;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Amounts that callers add. Posts 1 and 12 share a shard. */
class VotesTests {
    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";
    private static final int POSTS = 40;

    private Site site;

    @AfterEach
    void close() {
        site.close();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void aLikeAndAnUnlikeInOneSyncReachTheirColumnsAndARollbackChangesNothing(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 10L);
        site.post(12, 10L);
        Counter likes = site.start(site.inTable()).views();

        site.database.transactions().executeWithoutResult(status -> {
            likes.add(1, 1);
            likes.add(12, -1);
            assertThat(likes.count(1)).as("before the commit").isEqualTo(10);
        });
        site.database.transactions().executeWithoutResult(status -> {
            likes.add(1, 100);
            status.setRollbackOnly();
        });

        assertThat(likes.counts(List.of(1, 12)).values()).containsExactly(11L, 9L);
        assertThat(likes.sync()).isEqualTo(2);
        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(11L, 9L);
    }

    @Test
    void anAmountIsNeverDroppedInSilence() {
        site = new Site();
        site.settings = site.settings.toBuilder()
                .maxBuffered(10)
                .timeout(Duration.ofSeconds(1))
                .build();
        site.posts(POSTS);
        try (FaultyProxy proxy = FaultyProxy.to(site.redis.port())) {
            Running node = site.start(site.inTable(), site.redis.newConnectionFactory(proxy));
            Counter likes = node.views();
            assertThatIllegalArgumentException().isThrownBy(() -> likes.add(1, Long.MIN_VALUE));
            proxy.refuse();
            AtomicInteger taken = new AtomicInteger();

            assertThatExceptionOfType(BufferFullException.class).isThrownBy(() -> {
                while (taken.get() < POSTS) {
                    likes.add(taken.get() + 1, 1_000_000_000_000L);
                    taken.incrementAndGet();
                }
            });

            proxy.heal();
            eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(likes::sync);
            assertThat(taken).hasValue(10);
            assertThat(site.number("select sum(view_count) from post")).isEqualTo(10_000_000_000_000L);
            node.node().stop();
        }
    }

    /** A sync that stops after one of its steps leaves Redis and SQL as a killed node does. */
    @ParameterizedTest
    @MethodSource(ALL)
    void randomVotesOnTwoNodesEndEqualToAModel(TestDatabase kind) {
        site = new Site(kind);
        site.posts(POSTS);
        List<Running> nodes = List.of(site.start(site.inTable()), site.start(site.inTable()));
        Map<Long, Long> model = new TreeMap<>();
        LongStream.rangeClosed(1, POSTS).forEach(id -> model.put(id, 0L));
        Random random = new Random(23);

        for (int step = 0; step < 400; step++) {
            Running node = nodes.get(random.nextInt(2));
            long id = 1L + random.nextInt(POSTS);
            long amount = random.nextInt(1, 4) * (random.nextBoolean() ? 1L : -1L);
            boolean rollback = random.nextInt(5) == 0;
            site.database.transactions().executeWithoutResult(status -> {
                node.views().add(id, amount);
                if (rollback) {
                    status.setRollbackOnly();
                }
            });
            model.merge(id, rollback ? 0 : amount, Long::sum);
            nodes.forEach(Running::send);
            int action = random.nextInt(20);
            if (action < 3 && !rollback) {
                StalledSync killed = new StalledSync(site, node, Long.toString(id));
                if (action > 0) {
                    killed.commit();
                }
            } else if (action == 3) {
                node.views().sync();
            } else if (action == 4) {
                site.expireTotals();
            } else if (action == 5) {
                node.views().reset(id);
                model.put(id, 0L);
            } else if (action == 6) {
                assertThat(node.views().counts(model.keySet()))
                        .as("step %d", step)
                        .isEqualTo(model);
            }
        }

        nodes.get(0).views().sync();
        model.forEach(
                (id, total) -> assertThat(site.stored(id)).as("post %d", id).isEqualTo(total));
        assertThat(nodes.get(1).views().counts(model.keySet())).isEqualTo(model);
    }
}
