package io.github.rankcache.lock;

import static io.github.rankcache.testing.Eventually.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.lock.internal.Locks;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.support.TransactionOperations;

class LockServiceTests {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final String namespace = TestRedis.namespace();
    private final NodeSettings settings =
            NodeSettings.builder(namespace).timeout(Duration.ofSeconds(10)).build();
    private final List<Node> nodes = new ArrayList<>();

    @AfterEach
    void stopNodes() {
        nodes.forEach(Node::stop);
        nodes.clear();
    }

    private LockService node() {
        return node(settings, TestRedis.shared().connectionFactory());
    }

    private LockService node(NodeSettings settings, RedisConnectionFactory redis) {
        Node node = new Node(settings, redis, Clock.systemUTC(), TransactionOperations.withoutTransaction());
        node.start(List.of());
        nodes.add(node);
        return new Locks(node.leases());
    }

    @Test
    void takenLockIsRefusedEvenToItsHolderUntilItIsClosed() {
        LockService first = node();
        LockService second = node();
        Lease lease = first.tryLock("report", ZERO).orElseThrow();

        assertThat(lease.isHeld()).isTrue();
        assertThat(first.tryLock("report", ZERO)).isEmpty();
        assertThat(second.tryLock("report", Duration.ofMillis(50))).isEmpty();
        assertThat(second.tryLock("{report} * 😀", ZERO)).isPresent();

        lease.close();
        assertThat(lease.isHeld()).isFalse();
        assertThat(second.tryLock("report", ChronoUnit.FOREVER.getDuration())).isPresent();
        lease.close();
        assertThat(first.tryLock("report", ZERO)).isEmpty();
    }

    @Test
    @Tag("full")
    void lockThatWasGrantedAfterItsCallerGaveUpIsFreed() {
        try (TestRedis redis = TestRedis.start()) {
            LockService locks = node(
                    settings.toBuilder()
                            .timeout(Duration.ofSeconds(4))
                            .leaseTime(Duration.ofSeconds(100))
                            .build(),
                    redis.connectionFactory());
            locks.tryLock("report", ZERO).orElseThrow().close();
            redis.freeze();
            assertThatThrownBy(() -> locks.tryLock("report", ZERO)).isInstanceOf(RankCacheException.class);

            redis.thaw();

            eventually()
                    .ignoreExceptions()
                    .until(() -> locks.tryLock("report", ZERO).isPresent());
            stopNodes();
        }
    }

    @Test
    void threadsOfTwoNodesTakeTurnsWithGrowingTokens() throws Exception {
        List<LockService> services = List.of(node(), node());
        List<Long> tokens = new CopyOnWriteArrayList<>();
        AtomicInteger inside = new AtomicInteger();
        List<Callable<Boolean>> turns = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            LockService locks = services.get(i % 2);
            turns.add(() -> {
                try (Lease lease = locks.tryLock("counter", PATIENCE).orElseThrow()) {
                    inside.incrementAndGet();
                    tokens.add(lease.token());
                    TestRedis.shared().template().hasKey(namespace);
                    return inside.decrementAndGet() == 0;
                }
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(8);
        for (Future<Boolean> wasAlone : threads.invokeAll(turns)) {
            assertThat(wasAlone.get()).isTrue();
        }
        threads.shutdown();

        assertThat(tokens).hasSize(200).isSorted().doesNotHaveDuplicates();
    }

    @Test
    @Tag("full")
    void leaseOutlivesItsTimeByRenewingItself() {
        Duration leaseTime = Duration.ofSeconds(6);
        Lease lease = node(
                        settings.toBuilder().leaseTime(leaseTime).build(),
                        TestRedis.shared().connectionFactory())
                .tryLock("report", ZERO)
                .orElseThrow();

        assertThat(node().tryLock("report", leaseTime.plusSeconds(1))).isEmpty();
        assertThat(lease.isHeld()).isTrue();
    }

    @Test
    void renewalMovesTheExpiryInRedis() {
        TestRedis redis = TestRedis.shared();
        Lease lease = node(settings.toBuilder().leaseTime(Duration.ofSeconds(5)).build(), redis.connectionFactory())
                .tryLock("report", ZERO)
                .orElseThrow();
        String hash = redis.keys(namespace + ":lease:").iterator().next();
        Supplier<Long> expiry = () -> Long.valueOf(redis.template()
                .<String, String>opsForHash()
                .get(hash, "l:lock:report")
                .split(" ", -1)[1]);
        long first = expiry.get();

        eventually().until(() -> expiry.get() > first);
        assertThat(lease.isHeld()).isTrue();
    }

    @Test
    void shutdownFreesLocks() {
        Lease lease = node().tryLock("report", ZERO).orElseThrow();
        stopNodes();

        assertThat(lease.isHeld()).isFalse();
        assertThat(node().tryLock("report", ZERO)).isPresent();
    }

    @Test
    @Tag("full")
    void holderCutOffFromRedisKnowsItBeforeAnotherNodeGetsTheLock() {
        try (TestRedis redis = TestRedis.start();
                FaultyProxy proxy = FaultyProxy.to(redis.port())) {
            NodeSettings brief = settings.toBuilder()
                    .leaseTime(Duration.ofSeconds(1))
                    .timeout(Duration.ofSeconds(4))
                    .build();
            LockService cutOff = node(brief, redis.newConnectionFactory(proxy));
            LockService other = node(settings, redis.connectionFactory());
            Lease lease = cutOff.tryLock("report", ZERO).orElseThrow();
            proxy.refuse();

            Lease next = other.tryLock("report", PATIENCE).orElseThrow();

            assertThat(lease.isHeld()).isFalse();
            assertThat(next.token()).isGreaterThan(lease.token());
            assertThatThrownBy(() -> cutOff.tryLock("other", PATIENCE)).isInstanceOf(RankCacheException.class);
            proxy.heal();
            stopNodes();
        }
    }

    @Test
    void tokensKeepGrowingWhenRedisLosesItsData() {
        try (TestRedis redis = TestRedis.start()) {
            LockService locks =
                    node(settings.toBuilder().leaseTime(Duration.ofSeconds(3)).build(), redis.connectionFactory());
            Lease lost = locks.tryLock("report", ZERO).orElseThrow();
            redis.flushAll();

            assertThat(locks.tryLock("report", ZERO).orElseThrow().token()).isGreaterThan(lost.token());
            eventually().until(() -> !lost.isHeld());
            stopNodes();
        }
    }

    @Test
    void interruptEndsTheWaitAndIsKept() {
        LockService locks = node();
        assertThat(locks.tryLock("report", ZERO)).isPresent();
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> locks.tryLock("report", PATIENCE)).isInstanceOf(RankCacheException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void badArgumentsAreRefusedAndLeaveNoKeys() {
        LockService locks = node();

        assertThatIllegalArgumentException().isThrownBy(() -> locks.tryLock("", ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> locks.tryLock("x".repeat(513), ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> locks.tryLock("report", Duration.ofSeconds(-1)));
        assertThatIllegalArgumentException().isThrownBy(() -> locks.tryLock("report", null));
        assertThat(TestRedis.shared().keys(namespace)).isEmpty();
    }
}
