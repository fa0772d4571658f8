package io.github.rankcache.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.lock.internal.Locks;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.transaction.support.TransactionOperations;

/** The holder is another process, which is killed or paused. */
@Tag("full")
class LockProcessTests {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final TestRedis redis = TestRedis.start();
    private final ChildJvm holder = ChildJvm.start(Holder.class, Integer.toString(redis.port()));
    private final Node node = Holder.start(redis.connectionFactory());
    private final LockService locks = new Locks(node.leases());
    private long holdersToken;

    /** Takes the lock. On input, it says whether it still has it, and closes the lease. */
    static final class Holder {
        public static void main(String[] args) throws IOException {
            LettuceConnectionFactory redis = new LettuceConnectionFactory("127.0.0.1", Integer.parseInt(args[0]));
            redis.start();
            boolean held;
            try (Lease lease =
                    new Locks(start(redis).leases()).tryLock("report", PATIENCE).orElseThrow()) {
                System.out.println("token " + lease.token());
                held = System.in.read() >= 0 && lease.isHeld();
            }
            System.out.println("held " + held);
        }

        static Node start(RedisConnectionFactory redis) {
            NodeSettings settings = NodeSettings.builder("app")
                    .leaseTime(Duration.ofSeconds(5))
                    .timeout(PATIENCE)
                    .build();
            Node node = new Node(settings, redis, Clock.systemUTC(), TransactionOperations.withoutTransaction());
            node.start(List.of());
            return node;
        }
    }

    @BeforeEach
    void awaitHolder() {
        holdersToken = Long.parseLong(holder.awaitLine("token ").substring("token ".length()));
        assertThat(locks.tryLock("report", Duration.ZERO)).isEmpty();
    }

    @AfterEach
    void stop() {
        holder.close();
        node.stop();
        redis.close();
    }

    @Test
    void killedHolderFreesItsLock() {
        holder.kill();

        assertThat(locks.tryLock("report", PATIENCE).orElseThrow().token()).isGreaterThan(holdersToken);
    }

    @Test
    void pausedHolderLearnsThatItLostTheLockAndCannotFreeItsSuccessors() {
        holder.pause();
        Lease successor = locks.tryLock("report", PATIENCE).orElseThrow();
        holder.send("");
        holder.resume();

        assertThat(holder.awaitLine("held ")).isEqualTo("held false");
        assertThat(successor.token()).isGreaterThan(holdersToken);
        assertThat(locks.tryLock("report", Duration.ZERO)).isEmpty();
    }
}
