package io.github.rankcache.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * What one release stored, as text in {@code src/test/resources/dumps/<release>}.
 *
 * <ul>
 *   <li>{@code settings.properties}: the application's settings, without {@code rankcache.}
 *   <li>{@code contents.txt}: a regular expression for each kind of line that the other files must have
 *   <li>{@code redis.txt}: one command a line, as {@code redis-cli} reads them
 *   <li>{@code cluster.txt}: the same for a Cluster, on which only a cache has other keys
 *   <li>{@code database.sql}: one statement a line, for MariaDB
 * </ul>
 */
record Dump(String release) {

    static final String REDIS = "redis.txt";
    static final String CLUSTER = "cluster.txt";
    static final String DATABASE = "database.sql";

    private static final Path FOLDER = Path.of("src/test/resources/dumps");
    private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");
    private static final String MYSQL_ONLY = "(?<=bigint)\\(20\\)|, key \\(\\w+\\)| engine = InnoDB";
    private static final HexFormat ESCAPES = HexFormat.of().withPrefix("\\x");

    static List<Dump> all() throws IOException {
        try (Stream<Path> folders = Files.list(FOLDER)) {
            return folders.sorted()
                    .map(folder -> new Dump(folder.getFileName().toString()))
                    .toList();
        }
    }

    Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        lines("settings.properties").stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> line.split("=", 2))
                .forEach(setting -> settings.put(setting[0], setting[1]));
        return settings;
    }

    List<String> lines(String file) {
        try {
            return Files.readAllLines(FOLDER.resolve(release).resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void restore(String file, TestRedis redis) {
        try (RedisConnection connection = redis.connectionFactory().getConnection()) {
            for (String line : lines(file)) {
                byte[][] words = WORD.matcher(line)
                        .results()
                        .map(word -> unquote(word.group()))
                        .toArray(byte[][]::new);
                connection.execute(new String(words[0], UTF_8), Arrays.copyOfRange(words, 1, words.length));
            }
        }
    }

    void restore(Database database) {
        boolean asWritten = database.kind() == TestDatabase.MYSQL || database.kind() == TestDatabase.MARIADB;
        for (String sql : lines(DATABASE)) {
            database.jdbc()
                    .execute(asWritten ? sql : sql.replace("tinyint(1)", "int").replaceAll(MYSQL_ONLY, ""));
        }
    }

    void save(String file, TestRedis redis) throws IOException {
        List<String> lines = new ArrayList<>();
        try (RedisConnection connection = redis.connectionFactory().getConnection()) {
            for (String name : redis.keys("")) {
                byte[] key = name.getBytes(UTF_8);
                long ttl = connection.keyCommands().pTtl(key);
                lines.add(commandThatCreates(key, connection));
                if (ttl > 0) {
                    lines.add("PEXPIRE " + quote(key) + " " + ttl);
                }
            }
        }
        Files.write(FOLDER.resolve(release).resolve(file), lines);
    }

    /** Saves the statements that created a MariaDB's tables, and the committed rows. */
    void save(List<String> ddl, JdbcTemplate jdbc) throws IOException {
        List<String> lines = new ArrayList<>();
        ddl.forEach(
                sql -> lines.add(sql.replace("`", "").replaceAll("\\s+", " ").replaceAll("[ ;]*$", "") + ";"));
        for (String table : jdbc.queryForList("show tables", String.class)) {
            lines.addAll(jdbc.query("select * from " + table, (row, number) -> {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                    Object value = row.getObject(i);
                    values.add(
                            value instanceof Boolean || value instanceof Number
                                    ? row.getBigDecimal(i).toPlainString()
                                    : value == null ? "null" : "'" + row.getString(i) + "'");
                }
                return "insert into " + table + " values (" + String.join(", ", values) + ");";
            }));
        }
        Files.write(FOLDER.resolve(release).resolve(DATABASE), lines);
    }

    @Override
    public String toString() {
        return release;
    }

    private static String commandThatCreates(byte[] key, RedisConnection redis) {
        String name = " " + quote(key) + " ";
        return switch (redis.keyCommands().type(key)) {
            case STRING -> "SET" + name + quote(redis.stringCommands().get(key));
            case HASH ->
                redis.hashCommands().hGetAll(key).entrySet().stream()
                        .map(field -> quote(field.getKey()) + " " + quote(field.getValue()))
                        .collect(joining(" ", "HSET" + name, ""));
            case LIST ->
                redis.listCommands().lRange(key, 0, -1).stream()
                        .map(Dump::quote)
                        .collect(joining(" ", "RPUSH" + name, ""));
            case SET ->
                redis.setCommands().sMembers(key).stream()
                        .map(Dump::quote)
                        .sorted()
                        .collect(joining(" ", "SADD" + name, ""));
            case ZSET ->
                redis.zSetCommands().zRangeWithScores(key, 0, -1).stream()
                        .map(member -> score(member.getScore()) + " " + quote(member.getValue()))
                        .collect(joining(" ", "ZADD" + name, ""));
            default -> throw new IllegalStateException("The key" + name + "has expired, or is of an unknown type");
        };
    }

    private static String score(double score) {
        return Double.isInfinite(score)
                ? (score > 0 ? "inf" : "-inf")
                : BigDecimal.valueOf(score).stripTrailingZeros().toPlainString();
    }

    private static String quote(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (!Arrays.equals(text.getBytes(UTF_8), bytes) || !text.matches("[^\\p{Cntrl}']*")) {
            return '"' + ESCAPES.formatHex(bytes) + '"';
        }
        return text.matches("[^ \"]+") ? text : "'" + text + "'";
    }

    private static byte[] unquote(String word) {
        return switch (word.charAt(0)) {
            case '"' -> ESCAPES.parseHex(word, 1, word.length() - 1);
            case '\'' -> word.substring(1, word.length() - 1).getBytes(UTF_8);
            default -> word.getBytes(UTF_8);
        };
    }
}
