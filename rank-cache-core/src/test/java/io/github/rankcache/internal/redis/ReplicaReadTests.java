package io.github.rankcache.internal.redis;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.TestRedis;
import io.lettuce.core.ReadFrom;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

class ReplicaReadTests {
    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void valuesComeFromThePrimaryAlthoughTheDriverPrefersReplicas(boolean knownDriver) {
        TestRedis primary = nodes.closeLater(TestRedis.start());
        TestRedis replica = nodes.closeLater(TestRedis.start("--replica-read-only", "no"));
        replica.nodes().get(0).call("REPLICAOF", "127.0.0.1", primary.port());
        primary.nodes().get(0).call("SET", "key7000", "new");
        eventually()
                .ignoreExceptions()
                .until(() -> replica.nodes().get(0).text("GET", "key7000").equals("new"));
        replica.nodes().get(0).call("SET", "key7000", "old");
        var servers = new RedisStaticMasterReplicaConfiguration("127.0.0.1", primary.port());
        servers.addNode("127.0.0.1", replica.port());
        var lettuce = new LettuceConnectionFactory(
                servers,
                LettuceClientConfiguration.builder()
                        .readFrom(ReadFrom.REPLICA)
                        .shutdownTimeout(Duration.ZERO)
                        .build());
        lettuce.afterPropertiesSet();
        nodes.closeLater(lettuce::destroy);
        ProxyFactory unknown = new ProxyFactory(lettuce);
        Redis redis = nodes.start(
                        NodeSettings.builder("test").timeout(Duration.ofSeconds(20)),
                        knownDriver ? lettuce : (RedisConnectionFactory) unknown.getProxy())
                .redis();

        Reply reply = redis.call(
                Command.mget(IntStream.range(0, 9000).mapToObj(n -> "key" + n).toList()));

        assertThat(new StringRedisTemplate(lettuce).opsForValue().get("key7000"))
                .as("the host's own read")
                .isEqualTo("old");
        assertThat(reply.size()).isEqualTo(9000);
        assertThat(IntStream.of(0, 7000, 8999).mapToObj(reply::textOrNull)).containsExactly(null, "new", null);
    }
}
