package io.github.rankcache.internal.redis;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.ListSink;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerCheckTests {
    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    private final NodeSettings.Builder settings = NodeSettings.builder("test").timeout(Duration.ofSeconds(10));

    /** Redis 5 lacks the first two. */
    @ParameterizedTest
    @CsvSource({"HRANDFIELD, HRANDFIELD", "ZMSCORE, ZMSCORE", "TIME, TIME", "EVALSHA, does not run scripts"})
    void serverWithoutACommandIsRefusedAtStartUp(String command, String message) {
        TestRedis server = nodes.closeLater(TestRedis.start("--rename-command", command, ""));

        assertThatThrownBy(() -> nodes.start(settings, server.connectionFactory()))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContaining(message);
    }

    @Test
    void userIsRefusedOnlyIfEveryFeatureNeedsWhatItMayNotRun() {
        TestRedis server = nodes.closeLater(TestRedis.start());
        for (String command : List.of("time", "evalsha")) {
            server.nodes().get(0).call("ACL", "SETUSER", "default", "+@all", "-" + command);
            assertThatThrownBy(() -> nodes.start(settings, server.connectionFactory()))
                    .isInstanceOf(InvalidSettingException.class)
                    .hasMessageMatching("(?is).*" + command + ".*");
        }

        server.nodes().get(0).call("ACL", "SETUSER", "default", "+@all", "-@sortedset", "-@dangerous");
        assertThat(nodes.start(settings, server.connectionFactory()).redis().isAway())
                .isFalse();
    }

    @Test
    void unsuitableServerThatAnswersOnlyLaterGetsNoWritesAndIsReported() {
        TestRedis old = nodes.closeLater(TestRedis.start("--rename-command", "HRANDFIELD", ""));
        TestRedis upgraded = nodes.closeLater(TestRedis.start());
        FaultyProxy address = nodes.closeLater(FaultyProxy.to(old.port()));
        LogCapture log = nodes.closeLater(LogCapture.start());
        address.refuse();
        Node node = nodes.start(settings, old.newConnectionFactory(address));
        ListSink sink = new ListSink(node.redis(), "test");
        BatchWriter<Integer> writer = node.buffer().writer("Writing", sink);
        writer.append(1);

        address.heal();
        eventually().until(() -> node.redis().awayBecause().orElse("").contains("HRANDFIELD"));
        assertThat(old.keys("")).isEmpty();

        address.redirectTo(upgraded.port());
        address.cutAll();
        eventually().until(() -> writer.size() == 0);
        assertThat(sink.stored(upgraded)).containsExactly(1);
        assertThat(log.warnings())
                .filteredOn(line -> line.contains("Redis 6.2"))
                .hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void shardedServerBehindOneEndpointIsRecognisedAndReadBySlot(Driver driver) {
        TestRedis server = nodes.closeLater(
                TestRedis.start(RedisStack.configured().with(Topology.PROXIED).with(driver)));
        List<String> keys = IntStream.range(0, 50).mapToObj(n -> "key" + n % 40).toList();
        keys.stream()
                .skip(11)
                .limit(29)
                .forEach(key -> server.template().opsForValue().set(key, key));

        Redis redis = nodes.start(settings, server.connectionFactory()).redis();

        assertThat(redis.isSingleServer()).isFalse();
        for (int attempt = 0; attempt < 2; attempt++) {
            Reply reply = redis.call(Command.mget(keys));
            assertThat(IntStream.range(0, 50).mapToObj(reply::textOrNull))
                    .containsExactlyElementsOf(IntStream.range(0, 50)
                            .mapToObj(n -> n > 10 && n < 40 ? "key" + n : null)
                            .toList());
        }
        assertThat(server.keys("test")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ERR eval/evalsha command keys must be in same slot",
                "CROSSSLOT Keys in request don't hash to the same slot",
                "ERR Error running script (call to f_0): @user_script:5: Lua script attempted to access a non local key"
            })
    void proxiesAreUnderstoodInTheirOwnWords(String error) {
        ServerCheck check = new ServerCheck(
                settings.build(),
                true,
                command -> command.keyCount() > 1
                        ? CompletableFuture.failedFuture(new IllegalStateException(error))
                        : CompletableFuture.completedFuture(new Reply(List.of("", "noeviction", 0L))));

        check.run(check.key(0)).join();

        assertThat(check.isSingleServer()).isFalse();
    }

    @Test
    void proxyThatInspectsScriptsIsRefusedWithTheSettingThatStopsIt() {
        ServerCheck check = new ServerCheck(
                settings.build(),
                true,
                command -> CompletableFuture.failedFuture(
                        new IllegalStateException("ERR bad lua script for redis cluster, all the keys")));

        assertThatThrownBy(check.run(check.key(0))::join)
                .hasCauseInstanceOf(InvalidSettingException.class)
                .hasMessageContaining("script_check_enable");
    }
}
