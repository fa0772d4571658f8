package io.github.rankcache.stacks;

import static io.github.rankcache.stacks.DumpedSite.NAMESPACE;
import static io.github.rankcache.stacks.DumpedSite.POSTS;
import static io.github.rankcache.stacks.DumpedSite.SCOPE;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.stacks.Host.Post;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** This build opens the {@link Dump} of each release, finds all of it, and goes on from there. */
class UpgradeTests extends Drill {

    private static final String EVENT_QUERY = "select id, points, scope, dateadd(millisecond, millis,"
            + " timestamp with time zone '1970-01-01 00:00:00Z') as event_time from event";

    private static final Map<String, String> QUICK_CHECKS =
            Map.of("rankcache.follow-interval", "300ms", "rankcache.follow-budget", "100%");

    private DumpedSite site;
    private final Set<String> hidden = new HashSet<>(Set.of("12", "a:b"));

    /** Events that the table has lost, and boards should still have. */
    private final List<RankEvent> purged = new ArrayList<>();

    /** What a user may do about a board that has points which its source lacks. */
    enum Choice {
        CALL_REBUILD,
        AUTO,
        NONE
    }

    record Label(long postId, String name) {}

    record Status(long id, int status) {}

    static List<Dump> dumps() throws IOException {
        return Dump.all();
    }

    static Stream<Arguments> dumpsAndDatabases() throws IOException {
        return dumps().stream().flatMap(dump -> TestDatabase.all().stream().map(kind -> Arguments.of(dump, kind)));
    }

    @ParameterizedTest
    @MethodSource("dumps")
    void dumpHasEveryKindOfKeyAndTable(Dump dump) {
        List<String> lines = Stream.of(Dump.REDIS, Dump.CLUSTER, Dump.DATABASE)
                .flatMap(file -> dump.lines(file).stream())
                .toList();

        assertThat(dump.lines("contents.txt"))
                .filteredOn(line -> !line.isBlank() && !line.startsWith("#"))
                .isNotEmpty()
                .allSatisfy(kind -> assertThat(
                                lines.stream().anyMatch(Pattern.compile(kind).asPredicate()))
                        .as("a line with " + kind)
                        .isTrue());
    }

    @ParameterizedTest
    @MethodSource("dumpsAndDatabases")
    void boardsAndViewsOpenWholeAndGoOn(Dump dump, TestDatabase kind) {
        restore(dump, Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), kind);
        List<String> unfinished = List.of("unswept", "rebuilding", "changing");
        assertThat(unfinished)
                .allSatisfy(board -> assertThat(generationsOf(board)).hasSize(2));

        Host host = start("(boards|views).*", Map.of());

        checkCounts(host);
        checkBoards(host);
        syncAndCheckTables(host);
        awaitChecks(host, boardsWithSource());
        checkBoards(host);
        assertThat(boardsWithSource())
                .allSatisfy(board -> assertThat(status(host, board).behind()).isEmpty());
        eventually()
                .until(() -> unfinished.stream()
                        .allMatch(board -> generationsOf(board).size() == 1));
        assertThat(redis.keys(NAMESPACE + ":rank:{rebuilding}:erased")).isEmpty();

        for (String visitor : List.of("ann", "cat")) {
            host.views().record(1, visitor);
        }
        site.noteViews("post", "1", 1);
        host.flush();
        assertThat(host.views().uniqueVisitors(1)).isEqualTo(3);

        // Into the windows that the release built ahead, and then past buckets that it wrote.
        for (Duration pause : List.of(Duration.ZERO, Duration.ofMinutes(12), Duration.ofDays(4))) {
            site.clock.advance(pause);
            site.addEvents(host, site.names("boards"), Duration.ofDays(2), Duration.ZERO);
            site.recordViews(host);
            checkCounts(host);
            syncAndCheckTables(host);
            checkBoards(host);
        }
    }

    @ParameterizedTest
    @MethodSource("dumps")
    void boardsThatAgreeWithTheirQueryFollowItAndKeepTheirViews(Dump dump) {
        restore(dump, Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        // An add that never arrived is no reason to ask the user.
        insertEvent("missed", Duration.ofDays(2));

        Host host = start("(boards|views).*", withQueries());

        awaitChecks(host, boardsWithSource());
        checkBoards(host, boardsWithSource());
        site.jdbc.update("delete from event where id in ('1', '热门')");
        insertEvent("12", Duration.ofHours(1));
        site.recordViews(host);
        syncAndCheckTables(host);
        checkBoards(host, boardsWithSource());
        assertThat(boardsWithSource())
                .allSatisfy(board -> assertThat(status(host, board).behind()).isEmpty());
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({"0.1.0, CALL_REBUILD", "0.2.0, AUTO", "0.2.0, NONE"})
    void boardWhoseOldRowsWerePurgedKeepsItsPointsUntilTheUserChooses(String release, Choice choice) {
        restore(new Dump(release), Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        List<String> held = known("rebuilding", "mixed-daily");
        List<RankEvent> before = site.events();
        site.jdbc.update(
                "delete from event where points > 0 and millis < ?",
                site.clock.millis() - Duration.ofDays(10).toMillis());
        purged.addAll(before);
        site.events().forEach(purged::remove);
        assertThat(purged).isNotEmpty();
        Map<String, String> properties = withQueries();

        try (Host first = start("(boards|views).*", properties)) {
            awaitChecks(first, held);
            checkHeld(first, held);
        }
        if (choice != Choice.CALL_REBUILD) {
            held.forEach(board -> properties.put("rankcache.boards." + board + ".rebuild", choice.name()));
        }
        Host host = start("(boards|views).*", properties);

        if (choice == Choice.CALL_REBUILD) {
            checkHeld(host, held);
            held.forEach(host.bean(RankService.class)::rebuild);
        }
        if (choice == Choice.NONE) {
            checkKeptWhileOthersFollow(host, held);
        } else {
            purged.clear();
            checkBoards(host, held);
            insertEvent("no call", Duration.ofHours(1));
            checkBoards(host, held);
        }
        assertThat(held)
                .allSatisfy(board -> assertThat(status(host, board).behind()).isEmpty());
    }

    private void checkHeld(Host host, List<String> boards) {
        checkKeptWhileOthersFollow(host, boards);
        for (String board : boards) {
            assertThat(status(host, board).behind().orElseThrow())
                    .contains("rankcache.boards." + board + ".rebuild", "auto", "RankService.rebuild", "none");
        }
    }

    /** The board "unswept" has only the last week, of which nothing is purged. */
    private void checkKeptWhileOthersFollow(Host host, List<String> boards) {
        site.addEvents(host, boards, Duration.ofDays(2), Duration.ZERO);
        site.recordViews(host);
        syncAndCheckTables(host);

        checkBoards(host, List.of("unswept"));
        checkBoards(host, boards);
    }

    /** Without a daily table, nothing tells the points of a purged row from those of views. */
    @Test
    void mixedBoardWithoutADailyTableKeepsWhatItsQueryDoesNotExplain() {
        restore(new Dump("0.2.0"), Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        site.events().stream().filter(event -> event.points() > 0).forEach(purged::add);
        site.jdbc.update("delete from event where points > 0");

        Host host = start("(boards|views).*", withQueries());

        awaitChecks(host, List.of("mixed"));
        insertEvent("no call", Duration.ofHours(1));
        checkBoards(host, List.of("mixed"));
    }

    @Test
    void hiddenIdsStayHiddenUntilTheirQueryOrACallShowsThem() {
        restore(new Dump("0.2.0"), Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        List<String> moderated = List.of("moderated");

        Host host = start("boards\\.moderated\\..*", QUICK_CHECKS);

        checkBoards(host, moderated);
        site.jdbc.update("delete from spam");
        hidden.remove("12");
        checkBoards(host, moderated);
        host.board("moderated").show("a:b");
        hidden.clear();
        checkBoards(host, moderated);
    }

    @ParameterizedTest
    @MethodSource("dumps")
    void cachesServeWhatTheReleaseStoredAndReloadOverIt(Dump dump) {
        restore(dump, Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        List<String> unpolled = List.of("post", "tag", "tag-list", "tag-set");
        // With no preload and no checks, whatever is still read as before comes from the release's keys.
        site.jdbc.update("update post set title = 'Edited'");
        site.jdbc.update("delete from post where id = 3");
        site.jdbc.update("insert into post (id, title) values (9, 'New')");
        site.jdbc.update("delete from tag where name <> 'java'");
        Map<String, String> properties = new HashMap<>(Map.of("rankcache.caches.polled.poll-interval", "100ms"));
        unpolled.forEach(name -> properties.put("rankcache.caches." + name + ".preload", "none"));
        site.names("caches").forEach(name -> properties.put("rankcache.caches." + name + ".reload", "none"));

        PreloadRegistry caches = start("caches.*", properties).bean(PreloadRegistry.class);

        PreloadedCache<Post> posts = caches.cache("post", Post.class);
        PreloadedCache<Label> labels = caches.cache("tag", Label.class);
        assertThat(posts.getAll(List.of(1, 2, 3, 4, 9)).values())
                .as("4 was evicted, and 9 is marked as absent")
                .containsExactly(new Post(1, "First"), new Post(2, "热门"), new Post(3, "Third"), new Post(4, "Edited"));
        assertThat(labels.get(CacheKey.of(1, "redis"))).contains(new Label(1, "redis"));
        assertThat(caches.list("tag-list", Label.class).get(1))
                .contains(List.of(new Label(1, "redis"), new Label(1, "java")));
        assertThat(caches.set("tag-set", String.class).get(1)).contains(Set.of("redis", "java"));
        assertThat(caches.list("loading", String.class).getAll(List.of(1, 2)))
                .isEqualTo(Map.of(1, List.of("Row 1", "Row 2"), 2, List.of("Missed")));
        if (caches.names().contains("status")) {
            assertThat(caches.cache("status", Status.class).get(1)).contains(new Status(1, 2));
            assertThat(caches.cache("status", Map.class).get(1)).contains(Map.of("id", "1", "status", "2"));
        }

        site.jdbc.update("update post set title = 'Polled', changed_at = '2024-03-05 10:00:00' where id = 2");
        eventually()
                .untilAsserted(() ->
                        assertThat(redis.template().opsForValue().get("POST:2")).contains("Polled"));

        // A reload finds the key of a deleted row only through the release's index.
        unpolled.forEach(caches::reload);
        caches.reload("polled");
        assertThat(posts.getAll(List.of(1, 3, 9)).values()).containsExactly(new Post(1, "Edited"), new Post(9, "New"));
        assertThat(redis.keys("POST:")).containsExactly("POST:1", "POST:2", "POST:4", "POST:9");
        assertThat(redis.keys(NAMESPACE + ":cache:tag"))
                .containsExactly("site:cache:tag-list:1", "site:cache:tag-set:1", "site:cache:tag:1:java");
        eventually()
                .untilAsserted(
                        () -> assertThat(redis.keys(NAMESPACE + ":cache-draft")).isEmpty());
    }

    @ParameterizedTest
    @MethodSource("dumps")
    void cachesFollowTheirQueriesOverWhatTheReleaseStored(Dump dump) {
        restore(dump, Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        site.jdbc.update("update post set title = 'Edited' where id = 1");
        site.jdbc.update("delete from post where id = 3");
        Map<String, String> properties = new HashMap<>(QUICK_CHECKS);
        properties.put("rankcache.caches.post.preload", "none");

        Host host = start("caches\\.post\\..*", properties);

        eventually()
                .untilAsserted(
                        () -> assertThat(host.posts().getAll(List.of(1, 2, 3)).values())
                                .containsExactly(new Post(1, "Edited"), new Post(2, "热门")));
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("dumps")
    void cacheOnAClusterIsServedAndReloaded(Dump dump) {
        restore(dump, Dump.CLUSTER, RedisStack.configured().with(Topology.PROXIED), TestDatabase.H2);
        site.jdbc.update("delete from post where id = 3");

        Host host = start(
                "caches\\.post\\..*",
                Map.of("rankcache.caches.post.preload", "none", "rankcache.caches.post.reload", "none"));

        assertThat(host.posts().get(3)).contains(new Post(3, "Third"));
        assertThat(host.bean(PreloadRegistry.class).reload("post").removed()).isEqualTo(1);
        assertThat(host.posts().getAll(List.of(1, 2, 3, 4))).containsOnlyKeys(1, 2, 4);
    }

    @ParameterizedTest
    @MethodSource("dumps")
    void tasksRunAndLockTokensGrow(Dump dump) {
        restore(dump, Dump.REDIS, RedisStack.configured().with(Topology.STANDALONE), TestDatabase.H2);
        Queue<DelayedTask> handled = new ConcurrentLinkedQueue<>();

        Host host = start("", Map.of(), new Handler("mail", handled), new Handler("running", handled));

        eventually()
                .untilAsserted(() -> assertThat(handled)
                        .containsExactlyInAnyOrder(
                                new DelayedTask("due", "热门🔥", 1),
                                new DelayedTask("begun", "once more", 2),
                                new DelayedTask("replaced", "new", 1)));
        DelayedTasks tasks = host.bean(DelayedTasks.class);
        assertThat(tasks.cancel("mail", "waiting")).isTrue();
        assertThat(tasks.dead("doomed", 9)).containsExactly(new DelayedTask("dead", "last words", 2));
        try (Lease lease = host.bean(LockService.class)
                .tryLock("report", Duration.ofMinutes(1))
                .orElseThrow()) {
            assertThat(lease.token()).isGreaterThan(site.jdbc.queryForObject("select token from fence", Long.class));
        }
    }

    private void restore(Dump dump, String file, RedisStack stack, TestDatabase kind) {
        redis = closeLater(TestRedis.start(stack));
        database = closeLater(kind.create());
        dump.restore(database);
        dump.restore(file, redis);
        site = new DumpedSite(dump, database.dataSource());
    }

    private Host start(String entries, Map<String, String> properties, Object... beans) {
        return closeLater(site.start(redis, entries, properties, beans));
    }

    /** Puts a query in the place of the bean, which would be checked only once a minute. */
    private Map<String, String> withQueries() {
        Map<String, String> properties = new HashMap<>(QUICK_CHECKS);
        for (String board : site.names("boards")) {
            if (site.settings.containsKey("boards." + board + ".source")) {
                properties.put("rankcache.boards." + board + ".source", "");
                properties.put("rankcache.boards." + board + ".query", EVENT_QUERY);
            }
        }
        return properties;
    }

    private List<String> boardsWithSource() {
        return known("mixed", "mixed-daily", "most-read", "mid-sync", "rebuilding", "changing", "unswept");
    }

    /** Leaves out the boards that this dump lacks. */
    private List<String> known(String... boards) {
        return Stream.of(boards).filter(site.names("boards")::contains).toList();
    }

    private void insertEvent(String id, Duration age) {
        site.jdbc.update("insert into event values (?, '', 5, ?)", id, site.clock.millis() - age.toMillis());
    }

    /** Returns a key that each generation has one of. */
    private List<String> generationsOf(String board) {
        return redis.keys(NAMESPACE + ":rank:{" + board + "}:").stream()
                .filter(key -> key.endsWith(":scopes"))
                .toList();
    }

    /** Returns what health and the endpoint are made from. A board that is behind makes health DEGRADED. */
    private static Monitored status(Host host, String board) {
        return host.bean(NodeStatus.class).parts(Monitored.Kind.BOARD).stream()
                .filter(part -> part.name().equals(board))
                .findFirst()
                .orElseThrow();
    }

    /** Waits until each board has been checked at least once. */
    private static void awaitChecks(Host host, List<String> boards) {
        eventually()
                .ignoreExceptionsInstanceOf(RankCacheException.class)
                .until(() -> boards.stream()
                        .allMatch(board -> status(host, board).describe().containsKey("checkedAt")));
    }

    private Map<String, Long> viewsOf(String counter) {
        return site.totals("select id, sum(views) from visit where counter = ? group by id", counter);
    }

    private void checkCounts(Host host) {
        for (String counter : site.names("views")) {
            assertThat(host.views(counter).counts(POSTS)).as(counter).isEqualTo(viewsOf(counter));
        }
    }

    private void syncAndCheckTables(Host host) {
        for (String counter : site.names("views")) {
            if (counter.equals("redis-only")) {
                continue;
            }
            Views views = host.views(counter);
            views.sync();
            assertThat(site.totals("select id, view_count from " + DumpedSite.table(counter)))
                    .as(counter)
                    .isEqualTo(viewsOf(counter));
            if (site.settings.containsKey("views." + counter + ".daily-table")) {
                POSTS.forEach(id -> checkDays(counter, id, views));
            }
        }
    }

    private void checkDays(String counter, String id, Views views) {
        ZoneId zone = ZoneId.of(site.settings.get("zone"));
        LocalDate today = LocalDate.ofInstant(site.clock.instant(), zone);
        Map<LocalDate, Long> expected = new TreeMap<>();
        today.minusDays(9).datesUntil(today.plusDays(1)).forEach(day -> expected.put(day, 0L));
        visits(counter, 1).stream()
                .filter(visit -> visit.id().equals(id))
                .forEach(visit ->
                        expected.merge(LocalDate.ofInstant(visit.at(), zone), (long) visit.points(), Long::sum));
        assertThat(views.daily(id, today.minusDays(9), today)).as(counter).isEqualTo(expected);
    }

    private void checkBoards(Host host) {
        checkBoards(host, site.names("boards"));
    }

    private void checkBoards(Host host, List<String> names) {
        for (String name : names) {
            ExpectedBoard expected = new ExpectedBoard(site.settings, name, site.clock.instant());
            List<RankEvent> events = eventsOf(name);
            for (String scope : List.of("", name.equals("rolling") ? "large" : SCOPE)) {
                Board board =
                        scope.isEmpty() ? host.board(name) : host.board(name).scope(scope);
                for (String window : expected.windows()) {
                    // A board that was left in a change of its score is right once it has been built.
                    eventually()
                            .ignoreExceptionsInstanceOf(RankCacheException.class)
                            .untilAsserted(() -> checkEntries(
                                    name + ", scope '" + scope + "', " + window + " at " + site.clock.instant(),
                                    board.window(window).page(0, 1000),
                                    expected.entries(events, scope, window)));
                }
            }
        }
    }

    private static void checkEntries(String what, List<RankEntry> actual, List<RankEntry> expected) {
        // Decay is approximate, and drops an id some time after it has faded.
        Predicate<RankEntry> visible = entry -> Math.abs(entry.score()) > 0.01;
        assertThat(actual.stream().filter(visible))
                .as(what)
                .usingElementComparator((one, other) -> one.id().equals(other.id())
                                && (one.rank() == other.rank() || one.score() % 1 != 0)
                                && Math.abs(one.score() - other.score()) < 0.001
                        ? 0
                        : 1)
                .containsExactlyElementsOf(expected.stream().filter(visible).toList());
    }

    private List<RankEvent> eventsOf(String board) {
        List<RankEvent> events = new ArrayList<>();
        if (!DumpedSite.WITHOUT_EVENTS.contains(board)) {
            events.addAll(site.events());
            events.addAll(purged);
        }
        Instant dayBefore = DumpedSite.DUMPED_AT.minus(Duration.ofDays(1));
        switch (board) {
            case "read" -> events.addAll(visits("post", 2));
            case "mixed" -> events.addAll(visits("post", 1));
            case "mixed-daily" -> events.addAll(visits("daily", 1));
            case "mid-sync" ->
                Stream.of("claimed", "committed", "row-locked").forEach(counter -> events.addAll(visits(counter, 1)));
            case "most-read" ->
                visits("daily", 1)
                        .forEach(visit -> events.add(new RankEvent(
                                visit.id(),
                                visit.points(),
                                visit.at(),
                                visit.id().equals("2") ? "" : SCOPE)));
            case "moderated" -> events.removeIf(event -> hidden.contains(event.id()));
            case "rolling" ->
                IntStream.rangeClosed(1, DumpedSite.ROLLING_IDS)
                        .forEach(id -> events.add(new RankEvent(Integer.toString(id), id, dayBefore, "large")));
            default -> {}
        }
        return events;
    }

    private List<RankEvent> visits(String counter, int pointsPerView) {
        return site.jdbc.query(
                "select id, views, millis from visit where counter = ?",
                (row, number) -> new RankEvent(
                        row.getString(1), row.getLong(2) * pointsPerView, Instant.ofEpochMilli(row.getLong(3)), ""),
                counter);
    }

    private record Handler(String queue, Queue<DelayedTask> handled) implements DelayedTaskHandler {
        @Override
        public void handle(DelayedTask task) {
            handled.add(task);
        }
    }
}
