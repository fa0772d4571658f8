package io.github.rankcache.stacks;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.jdbc.core.JdbcTemplate;

/** The tables and the two nodes of {@link ModelTests}. Their boards and caches are in {@code forum.properties}. */
final class Forum implements AutoCloseable {

    static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
    static final List<String> SECTIONS = List.of("java", "redis", "sql");

    /** All have two digits, so they are in the same order as numbers and as text. */
    static final List<Integer> POSTS = IntStream.range(10, 40).boxed().toList();

    static final int QUIET_POST = POSTS.get(0);
    static final long EARLIER_VIEWS = 5;

    private static final String PASSWORD = "secret";

    /** Summer time begins two days later. */
    final MovableClock clock =
            (MovableClock) MovableClock.at("2026-03-27T10:00:00Z").withZone(ZONE);

    private final TestRedis redis;
    private final JdbcTemplate jdbc;
    private final Map<String, String> properties = new HashMap<>();
    private final Map<Integer, Host> nodes = new ConcurrentHashMap<>();
    private final AtomicLong comments = new AtomicLong();

    Forum(TestRedis redis, Database database) {
        this.redis = redis;
        this.jdbc = database.jdbc();
        jdbc.execute("create table post (id bigint primary key, title varchar(80), section varchar(20),"
                + " hidden int default 0, likes int default 0, view_count bigint default 0)");
        // The expected answers go by millis, and the boards by created_at.
        jdbc.execute("create table comment (id bigint primary key, post_id bigint, points int,"
                + " created_at timestamp(3) null, millis bigint,"
                + " foreign key (post_id) references post (id) on delete cascade)");
        jdbc.execute("create table post_daily (id bigint not null, view_date date not null, views bigint not null,"
                + " primary key (id, view_date))");
        POSTS.forEach(this::insertPost);
        // Only the days after a daily table's first count as whole.
        jdbc.update("insert into post_daily values (?, ?, ?)", QUIET_POST, LocalDate.of(2026, 3, 1), EARLIER_VIEWS);
        jdbc.update("update post set view_count = ? where id = ?", EARLIER_VIEWS, QUIET_POST);
        try {
            PropertiesLoaderUtils.loadAllProperties("forum.properties")
                    .forEach((name, value) -> properties.put(name.toString(), value.toString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        properties.putAll(redis.properties());
        properties.putAll(database.properties());
        properties.put("rankcache.zone", ZONE.getId());
        properties.put("spring.data.redis.password", PASSWORD);
    }

    /** Each node has a user of its own, so that it can be cut off alone, also from a Cluster. */
    static TestRedis startRedis(RedisStack stack) {
        String user = "--user %s on >" + PASSWORD + " allkeys allchannels allcommands";
        return TestRedis.start(stack, (user.formatted(user(0)) + " " + user.formatted(user(1))).split(" "));
    }

    private static String user(int node) {
        return "node" + node;
    }

    void start(int node) {
        properties.put("spring.data.redis.username", user(node));
        nodes.put(node, new Host(properties, clock));
    }

    /** Cuts a node off from Redis and SQL before it shuts down, so that it sends nothing and frees no lease. */
    void kill(int node) {
        Host host = nodes.get(node);
        redis.nodes().forEach(server -> {
            server.call("ACL", "SETUSER", user(node), "off");
            server.call("CLIENT", "KILL", "USER", user(node));
        });
        nodes.remove(node);
        host.bean(HikariDataSource.class).close();
        host.close();
        redis.nodes().forEach(server -> server.call("ACL", "SETUSER", user(node), "on"));
    }

    List<Host> nodes() {
        return List.copyOf(nodes.values());
    }

    void insertPost(int post) {
        jdbc.update(
                "insert into post (id, title, section) values (?, ?, ?)",
                post,
                "Post " + post,
                SECTIONS.get(post % SECTIONS.size()));
    }

    void insertComment(int post, int points, Instant at) {
        jdbc.update(
                "insert into comment values (?, ?, ?, ?, ?)",
                comments.incrementAndGet(),
                post,
                points,
                Timestamp.from(at),
                at.toEpochMilli());
    }

    @Override
    public void close() {
        nodes.values().forEach(Host::close);
    }
}
