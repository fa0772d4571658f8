package io.github.rankcache.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.rankcache.localredis.LocalRedis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.SafeEncoder;

/** One server process, spoken to directly, as with {@code redis-cli}. */
public record RedisNode(LocalRedis server) {

    private static final int TIMEOUT_MILLIS = 60_000;

    public int port() {
        return server.port();
    }

    /** Returns {@code host:port}. */
    public String address() {
        return server.host() + ":" + port();
    }

    /** Runs a command on a connection of its own. The reply is a string, a long, a list of those, or null. */
    public Object call(String command, Object... arguments) {
        try (Connection connection = connect()) {
            return call(connection, command, arguments);
        }
    }

    /** Runs a command and returns its reply as text. */
    public String text(String command, Object... arguments) {
        return String.valueOf(call(command, arguments));
    }

    /** Returns one field of {@code INFO}. */
    public String info(String field) {
        return text("INFO")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElseThrow();
    }

    /** Tells whether it is running, and as a master. */
    public boolean isMaster() {
        return server.process().isAlive() && info("role").equals("master");
    }

    /** Scans this server alone for the keys that start with the prefix. */
    public List<String> keys(String prefix) {
        String pattern = prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
        Set<String> keys = new LinkedHashSet<>();
        try (Connection connection = connect()) {
            Object cursor = "0";
            do {
                List<?> page = (List<?>) call(connection, "SCAN", cursor, "MATCH", pattern, "COUNT", 2000);
                cursor = page.get(0);
                ((List<?>) page.get(1)).forEach(key -> keys.add((String) key));
            } while (!cursor.equals("0"));
        }
        return new ArrayList<>(keys);
    }

    private Connection connect() {
        return new Connection(
                new HostAndPort(server.host(), port()),
                DefaultJedisClientConfig.builder().timeoutMillis(TIMEOUT_MILLIS).build());
    }

    private static Object call(Connection connection, String command, Object... arguments) {
        connection.sendCommand(
                () -> command.getBytes(UTF_8),
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
        return SafeEncoder.encodeObject(connection.getOne());
    }
}
