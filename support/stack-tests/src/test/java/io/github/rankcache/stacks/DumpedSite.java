package io.github.rankcache.stacks;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.ReadThroughHandler;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.stacks.Host.Post;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * The application that writes a {@link Dump} and opens it again. It notes what it gives to boards and counters in the
 * tables {@code event} and {@code visit}, from which the right answers are worked out.
 */
final class DumpedSite {

    /** Ten minutes before midnight, when the next day's windows have been built, and two days after a clock change. */
    static final Instant DUMPED_AT = Instant.parse("2024-03-13T03:50:00Z");

    static final String NAMESPACE = "site";
    static final String SCOPE = "{热门}:a";

    /** The boards that get no rows of {@code event}. */
    static final Set<String> WITHOUT_EVENTS = Set.of("read", "most-read", "mid-sync", "rolling");

    /** Just too many for one step of a rollover. */
    static final int ROLLING_IDS = 320;

    /** The first two share a shard with each other and with {@link #NO_ROW}. */
    static final List<String> POSTS = List.of("1", "12", "2");

    static final String NO_ROW = "23";

    final MovableClock clock = new MovableClock(DUMPED_AT);
    final Map<String, String> settings;
    final JdbcTemplate jdbc;

    /** Runs in the middle of a rebuild, a reload and the load of a missed key. */
    volatile Runnable whileLoading = () -> {};

    private final DataSource dataSource;

    DumpedSite(Dump dump, DataSource dataSource) {
        this.settings = dump.settings();
        // Spring closes a pool that it is given, and other nodes still need this one.
        this.dataSource = new DelegatingDataSource(dataSource);
        this.jdbc = new JdbcTemplate(this.dataSource);
    }

    static String table(String counter) {
        return counter.replace('-', '_') + "_views";
    }

    /** Returns the names of the {@code boards}, {@code views} or {@code caches}. */
    List<String> names(String kind) {
        return settings.keySet().stream()
                .filter(name -> name.startsWith(kind + "."))
                .map(name -> name.split("\\.", 3)[1])
                .distinct()
                .toList();
    }

    /** Starts a node with those boards, counters and caches whose settings match, and with further properties. */
    Host start(TestRedis redis, String entries, Map<String, String> further, Object... beans) {
        Map<String, String> properties = new HashMap<>(redis.properties());
        properties.put("rankcache.namespace", NAMESPACE);
        properties.put("rankcache.timeout", "30s");
        Predicate<String> wanted = name -> !name.matches("(boards|views|caches)\\..*") || name.matches(entries);
        settings.keySet().stream().filter(wanted).forEach(name -> {
            properties.put("rankcache." + name, settings.get(name));
            if (name.matches("views\\..*\\.(table|store)")) {
                properties.put("rankcache.views." + name.split("\\.", 3)[1] + ".sync-interval", "1h");
            }
        });
        properties.putAll(further);
        Stream<Host.Named> own = Stream.of(
                new Host.Named("dataSource", dataSource),
                new Host.Named("events", (RankSource) this::eventsBetween),
                new Host.Named("rows", new Rows()),
                new Host.Named("store-claimed", new Store("store-claimed", jdbc)),
                new Host.Named("store-committed", new Store("store-committed", jdbc)),
                // Spring finds a transaction's connection by the DataSource, so this one's writes commit at once.
                new Host.Named(
                        "store-outside",
                        new Store("store-outside", new JdbcTemplate(new DelegatingDataSource(dataSource)))));
        return new Host(properties, clock, Stream.concat(own, Stream.of(beans)).toArray());
    }

    /** Adds an event of each age to the boards. Points are few and whole, so that there are ties. */
    void addEvents(Host host, List<String> boards, Duration... ages) {
        Random random = new Random(events().size());
        for (Duration age : ages) {
            String id = List.of("1", "12", "2", "a:b", "热门").get(random.nextInt(5));
            String scope = random.nextInt(3) == 0 ? SCOPE : "";
            int points = List.of(1, 1, 2, 3, 3, -1).get(random.nextInt(6));
            Instant at = clock.instant().minus(age).minusMillis(1000 + random.nextInt(9000));
            jdbc.update("insert into event values (?, ?, ?, ?)", id, scope, points, at.toEpochMilli());
            for (String name : boards) {
                Board board = host.board(name);
                if (!WITHOUT_EVENTS.contains(name)) {
                    (scope.isEmpty() ? board : board.scope(scope)).add(id, points, at);
                }
            }
        }
        host.flush();
    }

    List<RankEvent> events() {
        return jdbc.query(
                "select id, points, millis, scope from event",
                (row, number) -> new RankEvent(
                        row.getString(1), row.getInt(2), Instant.ofEpochMilli(row.getLong(3)), row.getString(4)));
    }

    /** Views the posts once, twice and three times on every counter. */
    void recordViews(Host host) {
        for (String counter : names("views")) {
            for (int i = 0; i < POSTS.size(); i++) {
                for (int view = 0; view <= i; view++) {
                    host.views(counter).record(POSTS.get(i));
                }
                noteViews(counter, POSTS.get(i), i + 1);
            }
        }
        host.flush();
    }

    void noteViews(String counter, String id, int views) {
        jdbc.update("insert into visit values (?, ?, ?, ?)", counter, id, views, clock.millis());
    }

    Map<String, Long> totals(String sql, Object... parameters) {
        return totals(jdbc, sql, parameters);
    }

    private static Map<String, Long> totals(JdbcTemplate jdbc, String sql, Object... parameters) {
        Map<String, Long> totals = new TreeMap<>();
        jdbc.query(sql, (RowCallbackHandler) row -> totals.put(row.getString(1), row.getLong(2)), parameters);
        return totals;
    }

    private Stream<RankEvent> eventsBetween(Instant since, Instant until) {
        List<RankEvent> events = events();
        whileLoading.run();
        return events.stream()
                .filter(event -> !event.at().isBefore(since) && event.at().isBefore(until));
    }

    /** One key's rows: enough for a reload to send some to Redis before it has them all. */
    private final class Rows implements ReadThroughHandler<Post> {
        @Override
        public Stream<Post> loadAll() {
            return IntStream.rangeClosed(1, 10_000).mapToObj(row -> {
                if (row == 10_000) {
                    whileLoading.run();
                }
                return new Post(1, "Row " + row);
            });
        }

        @Override
        public Stream<Post> load(List<CacheKey> keys) {
            whileLoading.run();
            return keys.stream().map(key -> new Post(Long.parseLong(key.parts().get(0)), "Missed"));
        }
    }

    /** Ignores a batch that it has applied, as a store must that writes outside the sync's transaction. */
    private record Store(String counter, JdbcTemplate jdbc) implements ViewStore {
        @Override
        public Map<String, Long> load(Collection<String> ids) {
            Map<String, Long> totals = totals(jdbc, "select id, view_count from " + table(counter));
            totals.keySet().retainAll(ids);
            return totals;
        }

        @Override
        public Set<String> add(String batchId, Map<String, Long> views) {
            if (jdbc.queryForList("select id from applied_batch where id = ?", batchId)
                    .isEmpty()) {
                jdbc.update("insert into applied_batch values (?)", batchId);
                String sql = "update " + table(counter) + " set view_count = view_count + ? where id = ?";
                views.forEach((id, count) -> jdbc.update(sql, count, Long.valueOf(id)));
            }
            Set<String> withoutRow = new HashSet<>(views.keySet());
            withoutRow.removeAll(load(views.keySet()).keySet());
            return withoutRow;
        }
    }
}
