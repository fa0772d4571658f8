package io.github.rankcache.testing;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.localredis.LocalRedis;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.core.StringRedisTemplate;

class TestRedisTests {

    @Test
    void keysAreFoundByScanningBecauseTheCommandIsDisabled() {
        TestRedis redis = TestRedis.shared();
        redis.template().opsForValue().set("a[1]:x", "1");
        redis.template().opsForValue().set("a1:x", "1");

        assertThat(redis.keys("a[1]")).containsExactly("a[1]:x");
        assertThatThrownBy(() -> redis.masters().get(0).call("KEYS", "*")).hasMessageContaining("unknown command");
    }

    @Test
    void restartGoesBackToTheSnapshotOrToNothing() {
        try (TestRedis redis = TestRedis.start()) {
            redis.template().opsForValue().set("saved", "1");
            redis.snapshot();
            redis.freeze();
            redis.thaw();
            redis.template().opsForValue().set("unsaved", "1");

            redis.restartFromSnapshot();
            assertThat(redis.keys("")).containsExactly("saved");

            redis.stop();
            redis.restartEmpty();
            assertThat(redis.keys("")).isEmpty();
        }
    }

    @Test
    void droppedReplyMakesLettuceRunTheCommandTwice() {
        try (TestRedis redis = TestRedis.start(RedisStack.configured()
                        .with(RedisStack.Topology.STANDALONE)
                        .with(RedisStack.Driver.LETTUCE));
                FaultyProxy proxy = FaultyProxy.to(redis.port())) {
            StringRedisTemplate template = new StringRedisTemplate(redis.newConnectionFactory(proxy));

            proxy.dropReplyTo("replayed");
            assertThat(template.opsForValue().increment("replayed")).isEqualTo(2);
            proxy.cutBefore("unseen");
            assertThat(template.opsForValue().increment("unseen")).isEqualTo(1);
            assertThat(proxy.faults()).isEqualTo(2);
        }
    }

    @Test
    void serverEndsWithAJvmThatIsKilled() {
        try (ChildJvm owner = ChildJvm.start(Owner.class)) {
            owner.awaitLine("started");
            ProcessHandle server = ProcessHandle.current()
                    .descendants()
                    .filter(process -> process.parent().orElseThrow().pid()
                            != ProcessHandle.current().pid())
                    .filter(process -> process.info().command().orElse("").matches(".*(redis|valkey).*"))
                    .findFirst()
                    .orElseThrow();

            owner.kill();

            eventually().until(() -> server.info().command().isEmpty());
        }
    }

    static final class Owner {
        public static void main(String[] args) throws Exception {
            LocalRedis.start();
            System.out.println("started");
            System.in.read();
        }
    }
}
