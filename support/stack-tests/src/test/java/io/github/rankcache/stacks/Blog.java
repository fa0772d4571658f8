package io.github.rankcache.stacks;

import io.github.rankcache.testing.TestRedis;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** One application's tables, settings and running nodes. SQL gives the right answers. */
final class Blog implements AutoCloseable {

    static final int POSTS = 40;

    /** A post that no reader asks for, so only a preload can cache it. */
    static final int UNREAD_POST = POSTS + 1;

    final JdbcTemplate jdbc;
    final String namespace = TestRedis.namespace();

    private final Map<String, String> properties = new HashMap<>();
    private final List<Host> hosts = new ArrayList<>();

    Blog(Map<String, String> redis, Map<String, String> database, JdbcTemplate jdbc) {
        this.jdbc = jdbc;
        jdbc.execute("create table post (id bigint primary key, title varchar(80), view_count bigint default 0)");
        jdbc.execute("create table comment (post_id bigint, created_at timestamp(3) null)");
        insertPosts(1, UNREAD_POST);
        properties.putAll(redis);
        properties.putAll(database);
        set("namespace", namespace);
        // Longer than a stall of the machine, and still short, since every drill with an outage waits for it.
        set("timeout", "5s");
        set("boards.hot.windows", "7d, day, 15m, all");
        set("boards.hot.details", "post");
        set("boards.hot.views", "post");
        set(
                "boards.hot.query",
                "select post_id as id, created_at as event_time from comment"
                        + " where created_at >= :since and created_at < :until");
        // No check mends this one, so it shows an add that was lost or applied twice.
        set("boards.calls.windows", "all");
        set("views.post.table", "post");
        set("views.post.sync-interval", "1s");
        set("caches.post.query", "select id, title from post");
    }

    static String title(Object post) {
        return "Post " + post;
    }

    /** Sets a {@code rankcache.*} property for the nodes that start from now on. */
    Blog set(String property, String value) {
        return setSpring("rankcache." + property, value);
    }

    Blog setSpring(String property, String value) {
        properties.put(property, value);
        return this;
    }

    /** Returns the properties as {@code name=value}. */
    String[] propertyValues() {
        return properties.entrySet().stream().map(Object::toString).toArray(String[]::new);
    }

    Host start() {
        return start(Clock.systemUTC());
    }

    Host start(Clock clock, Object... beans) {
        Host host = new Host(properties, clock, beans);
        hosts.add(host);
        return host;
    }

    /** Adds a table with two tags of post 1, and caches it as a hash, a list and a set. */
    void cacheTags() {
        jdbc.execute("create table tag (post_id bigint, name varchar(40))");
        jdbc.execute("insert into tag values (1, 'java'), (1, 'redis')");
        set("caches.tag.query", "select post_id, name from tag");
        set("caches.tag.key", "post_id, name");
        set("caches.tag.type", "hash");
        for (String type : List.of("list", "set")) {
            set("caches.tag-" + type + ".query", "select post_id, name from tag");
            set("caches.tag-" + type + ".key", "post_id");
            set("caches.tag-" + type + ".type", type);
            set("caches.tag-" + type + ".value-field", "name");
        }
        set("caches.tag-list.order-by", "name desc");
    }

    void insertPosts(int first, int last) {
        jdbc.batchUpdate(
                "insert into post (id, title) values (?, ?)",
                IntStream.rangeClosed(first, last)
                        .mapToObj(id -> new Object[] {id, title(id)})
                        .toList());
    }

    void insertComment(long post, Instant at) {
        jdbc.update("insert into comment values (?, ?)", post, Timestamp.from(at));
    }

    Map<String, Long> commentsSince(Instant since) {
        return totals(
                "select post_id, count(*) from comment where created_at >= ? group by post_id", Timestamp.from(since));
    }

    Map<String, Long> storedViews() {
        return totals("select id, view_count from post where view_count > 0");
    }

    @Override
    public void close() {
        hosts.forEach(Host::close);
    }

    Map<String, Long> totals(String sql, Object... parameters) {
        Map<String, Long> totals = new TreeMap<>();
        jdbc.query(sql, (RowCallbackHandler) row -> totals.put(row.getString(1), row.getLong(2)), parameters);
        return totals;
    }
}
