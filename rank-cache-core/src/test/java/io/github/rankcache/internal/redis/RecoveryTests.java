package io.github.rankcache.internal.redis;

import static io.github.rankcache.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.ListSink;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestRedis;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.event.command.CommandListener;
import io.lettuce.core.event.command.CommandStartedEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** Each way in which a connection can turn useless ends with the buffered writes applied, once, and no restart. */
class RecoveryTests {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Command READ = Command.mget(List.of("test:key"));

    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    private Duration timeout = Duration.ofSeconds(1);
    private Redis redis;
    private ListSink sink;
    private BatchWriter<Integer> writer;

    @ParameterizedTest
    @EnumSource
    @Tag("full")
    void serverDropsUsAndRefusesNewConnections(Driver driver) {
        TestRedis server = server(driver);
        Jedis admin = admin(server);
        start(server.newConnectionFactory());

        admin.configSet("maxclients", "1");
        dropOthers(admin);
        writer.append(2);
        eventually().untilAsserted(() -> assertThat(awayBecause()).contains("max number of clients"));
        admin.configSet("maxclients", "100");

        assertRecovers(server);
    }

    @ParameterizedTest
    @EnumSource
    void primaryIsDemotedAndItsAddressLeadsToTheNewOne(Driver driver) {
        timeout = Duration.ofSeconds(20);
        TestRedis demoted = server(driver);
        FaultyProxy address = nodes.closeLater(FaultyProxy.to(demoted.port()));
        RedisConnectionFactory factory = demoted.newConnectionFactory(address);
        start(factory);
        if (driver == Driver.LETTUCE) {
            try (RedisConnection shared = factory.getConnection()) {
                shared.serverCommands().setClientName("host".getBytes(UTF_8));
            }
        }

        assertRecovers(failOver(demoted, address));

        if (driver == Driver.LETTUCE) {
            assertThat(demoted.nodes().get(0).text("CLIENT", "LIST"))
                    .as("the host's shared connection")
                    .contains("name=host");
        }
    }

    @Test
    @Tag("full")
    void demotedPrimaryIsLeftWhenJedisUsesItsClassicPool() {
        TestRedis demoted = server(Driver.JEDIS);
        FaultyProxy address = nodes.closeLater(FaultyProxy.to(demoted.port()));
        JedisConnectionFactory factory =
                new JedisConnectionFactory(
                        new RedisStandaloneConfiguration(LOOPBACK, address.port()),
                        JedisClientConfiguration.builder().usePooling().build()) {
                    // Overrides a method that only Spring Data Redis 4.1 and later have.
                    @SuppressWarnings("MissingOverride")
                    public boolean isUseUnifiedJedis() {
                        return false;
                    }
                };
        factory.afterPropertiesSet();
        nodes.closeLater(factory::destroy);
        start(factory);

        assertRecovers(failOver(demoted, address));
    }

    @Test
    @Tag("full")
    void demotedPrimaryIsLeftWhenLettuceKnowsOfReplicas() {
        TestRedis demoted = server(Driver.LETTUCE);
        FaultyProxy address = nodes.closeLater(FaultyProxy.to(demoted.port()));
        LettuceConnectionFactory factory = new LettuceConnectionFactory(
                new RedisStaticMasterReplicaConfiguration(LOOPBACK, address.port()),
                LettuceClientConfiguration.builder()
                        .readFrom(ReadFrom.UPSTREAM_PREFERRED)
                        .shutdownTimeout(Duration.ZERO)
                        .build());
        factory.afterPropertiesSet();
        nodes.closeLater(factory::destroy);
        start(factory);

        assertRecovers(failOver(demoted, address));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("full")
    void serverIsLoadingItsData(Driver driver) {
        TestRedis server = server(driver, "--key-load-delay", "500000", "--rdbcompression", "no");
        timeout = Duration.ofSeconds(5);
        start(server.newConnectionFactory());
        // While it loads, Redis answers once for every 2 MB.
        RedisNode node = server.nodes().get(0);
        IntStream.range(0, 20).forEach(key -> node.call("SETRANGE", "filler" + key, 2 << 20, "x"));
        server.snapshot();

        server.stop();
        writer.append(2);
        CompletableFuture<Void> restarted = CompletableFuture.runAsync(server::restartFromSnapshot);
        eventually().untilAsserted(() -> assertThat(awayBecause()).contains("LOADING"));
        if (!isRedis6(node)) {
            node.call("CONFIG", "SET", "key-load-delay", 0);
        }
        restarted.join();

        assertRecovers(server);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("full")
    void passwordIsChangedAndChangedBack(Driver driver) {
        TestRedis server = server(driver);
        Jedis admin = admin(server);
        admin.configSet("requirepass", "old");
        RedisStandaloneConfiguration login = new RedisStandaloneConfiguration(LOOPBACK, server.port());
        login.setPassword("old");
        start(server.newConnectionFactory(login));

        admin.configSet("requirepass", "new");
        dropOthers(admin);
        writer.append(2);
        eventually().untilAsserted(() -> assertThat(awayBecause()).contains("WRONGPASS"));
        admin.configSet("requirepass", "old");
        eventually().until(() -> writer.size() == 0);

        admin.configSet("requirepass", "");
        assertRecovers(server);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("full")
    void connectionsAreHalfOpen(Driver driver) {
        TestRedis server = server(driver);
        FaultyProxy proxy = nodes.closeLater(FaultyProxy.to(server.port()));
        start(server.newConnectionFactory(proxy));
        // Under Jedis this opens a connection for each of our threads, all of which will then hang.
        List<Command> reads = List.of(READ, READ, READ, READ, READ, READ);
        proxy.delay(Duration.ofMillis(50));
        eventually().ignoreExceptions().untilAsserted(() -> redis.callAll(reads));
        proxy.delay(Duration.ZERO);

        proxy.strandOpenConnections();
        assertThatThrownBy(() -> redis.callAll(reads)).isInstanceOf(RedisUnavailableException.class);
        writer.append(2);

        // The drivers would wait for a minute.
        eventually().atMost(Duration.ofSeconds(40)).until(() -> writer.size() == 0);
        assertRecovers(server);
    }

    @Test
    @Tag("full")
    void connectionThatStillWorksIsKeptWhileNewOnesAreRefused() {
        TestRedis server = server(Driver.LETTUCE);
        Jedis admin = admin(server);
        FaultyProxy proxy = nodes.closeLater(FaultyProxy.to(server.port()));
        start(server.newConnectionFactory(proxy));

        admin.configSet("maxclients", "2");
        proxy.delay(Duration.ofMillis(1200));
        writer.append(2);
        eventually().until(() -> rejected(admin) > 0);
        proxy.delay(Duration.ZERO);
        eventually().until(() -> writer.size() == 0);

        admin.configSet("maxclients", "100");
        assertRecovers(server);
    }

    @Test
    @Tag("full")
    void probesDoNotPileUpInTheHostsDisconnectedConnection() {
        TestRedis server = server(Driver.LETTUCE);
        LettuceConnectionFactory factory = (LettuceConnectionFactory) server.newConnectionFactory();
        AtomicInteger commands = new AtomicInteger();
        factory.getRequiredNativeClient().addListener(new CommandListener() {
            @Override
            public void commandStarted(CommandStartedEvent event) {
                commands.incrementAndGet();
            }
        });
        start(factory);

        server.stop();
        commands.set(0);
        assertThatThrownBy(() -> redis.call(READ)).isInstanceOf(RedisUnavailableException.class);

        // Only an attempt to connect, which follows a failed probe, can give this reason.
        eventually().untilAsserted(() -> assertThat(awayBecause()).contains("refused"));

        assertThat(commands).as("only the read").hasValue(1);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("full")
    void closingFailsWhatIsInFlightAndLeavesNoConnectionOfOurs(Driver driver) {
        TestRedis server = server(driver);
        FaultyProxy proxy = nodes.closeLater(FaultyProxy.to(server.port()));
        start(server.newConnectionFactory(proxy));
        // After this, Lettuce has the host's connection and one of ours.
        proxy.strandOpenConnections();
        writer.append(2);
        assertRecovers(server);
        proxy.strandOpenConnections();
        long open = proxy.strandedConnections();
        int requests = proxy.requests();
        CompletableFuture<Reply> inFlight = redis.submit(READ);
        eventually().until(() -> proxy.requests() > requests);
        redis.close();

        assertThat(inFlight).isCompletedExceptionally();
        assertThatThrownBy(() -> redis.call(READ))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("stopped");
        eventually().until(() -> proxy.strandedConnections() < open);
    }

    @ParameterizedTest
    @EnumSource
    void refusalsThatPassAreWorthARetryAndAreNoOutage(Driver driver) {
        timeout = Duration.ofSeconds(20);
        TestRedis server = server(driver);
        Jedis admin = admin(server);
        start(server.newConnectionFactory());
        writer.append(2);

        // Redis 6 lets scripts write whatever the number of replicas.
        List<String> codes = isRedis6(server.nodes().get(0)) ? List.of("OOM") : List.of("OOM", "NOREPLICAS");
        for (String code : codes) {
            String limit = code.equals("OOM") ? "maxmemory" : "min-replicas-to-write";
            admin.configSet(limit, "1");
            writer.append(3);
            assertThatThrownBy(() -> Futures.join(writer.flush()))
                    .isInstanceOf(RedisUnavailableException.class)
                    .hasMessageContaining(code)
                    .matches(Redis::isRefusal);
            assertThat(redis.call(READ).isNull(0)).isTrue();
            admin.configSet(limit, "0");
            eventually().until(() -> writer.size() == 0);
        }

        admin.set(sink.guard(), "not a hash");
        writer.append(4);
        assertThatThrownBy(() -> Futures.join(writer.flush()))
                .isExactlyInstanceOf(RankCacheException.class)
                .hasMessageContaining("WRONGTYPE");
        admin.del(sink.guard());
    }

    private TestRedis server(Driver driver, String... arguments) {
        return nodes.closeLater(TestRedis.start(
                RedisStack.configured().with(Topology.STANDALONE).with(driver), arguments));
    }

    /** Returns a connection that stays open whatever the server is told about new ones. */
    private Jedis admin(TestRedis server) {
        Jedis admin = nodes.closeLater(new Jedis(LOOPBACK, server.port(), 60_000));
        admin.ping();
        return admin;
    }

    private static boolean isRedis6(RedisNode node) {
        return node.info("redis_version").startsWith("6.");
    }

    private static void dropOthers(Jedis admin) {
        admin.clientKill(ClientKillParams.clientKillParams().type(ClientType.NORMAL));
    }

    private static long rejected(Jedis admin) {
        return Long.parseLong(admin.info("stats").replaceAll("(?s).*rejected_connections:(\\d+).*", "$1"));
    }

    /** Starts a node, and writes 1. */
    private void start(RedisConnectionFactory factory) {
        Node node = nodes.start(NodeSettings.builder("test").timeout(timeout), factory);
        redis = node.redis();
        sink = new ListSink(redis, "test");
        writer = node.buffer().writer("Writing", sink);
        writer.append(1);
        eventually().until(() -> writer.size() == 0);
    }

    /** Moves the data and the address to a new primary, leaves the old connections open, and writes 2. */
    private TestRedis failOver(TestRedis demoted, FaultyProxy address) {
        TestRedis promoted = server(demoted.stack().driver());
        RedisNode next = promoted.nodes().get(0);
        next.call("REPLICAOF", LOOPBACK, demoted.port());
        eventually().until(() -> next.info("master_link_status").equals("up"));
        next.call("REPLICAOF", "NO", "ONE");
        demoted.nodes().get(0).call("REPLICAOF", LOOPBACK, promoted.port());
        address.redirectTo(promoted.port());
        writer.append(2);
        eventually().until(() -> writer.flushes().failures() > 0);
        return promoted;
    }

    private String awayBecause() {
        return redis.awayBecause().orElse("");
    }

    private void assertRecovers(TestRedis server) {
        writer.append(3);
        eventually().until(() -> writer.size() == 0 && !redis.isAway());
        assertThat(sink.stored(server)).containsExactly(1, 2, 3);
    }
}
