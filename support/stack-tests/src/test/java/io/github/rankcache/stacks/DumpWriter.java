package io.github.rankcache.stacks;

import static io.github.rankcache.stacks.DumpedSite.NAMESPACE;
import static io.github.rankcache.stacks.DumpedSite.NO_ROW;
import static io.github.rankcache.stacks.DumpedSite.SCOPE;
import static io.github.rankcache.testing.Eventually.eventually;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.stacks.Host.Post;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Writes this build's {@link Dump}, when it is run by name as CONTRIBUTING.md says. It stops the library's threads for
 * good in the middle of their work, which leaves what a killed node would. So it closes nothing, and needs a JVM of its
 * own.
 */
class DumpWriter {

    private enum Stop {
        NEVER,
        BEFORE_COMMIT,
        AFTER_COMMIT
    }

    /** The long time-out keeps stopped work from being cancelled. */
    private static final Map<String, String> BEFORE_THE_CHANGE = Map.of(
            "rankcache.startup-timeout", "10m",
            "rankcache.boards.changing.score", "sum",
            "rankcache.boards.changing.windows", "7d, all, week");

    private final Dump dump = new Dump(System.getProperty("dump"));
    private final TestRedis redis = TestRedis.start();
    private final Database database = TestDatabase.MARIADB.create();
    private final DumpedSite site = new DumpedSite(dump, new WatchedDataSource());
    private final Set<String> ddl = new CopyOnWriteArraySet<>();
    private final AtomicInteger stoppedThreads = new AtomicInteger();
    private volatile Stop nextSync = Stop.NEVER;

    @Test
    void write() throws Exception {
        database.dataSource().setMaximumPoolSize(30);
        createTables();
        writeCluster();
        writeTheDayBefore();

        Host host = site.start(
                redis,
                "(?!boards\\.(unswept|rolling)).*",
                BEFORE_THE_CHANGE,
                new Handler("doomed", () -> {
                    throw new IllegalStateException("This task always fails");
                }),
                new Handler("running", this::stopThread));
        writeBoards(host);
        writeCaches(host.bean(PreloadRegistry.class));
        writeTasks(host.bean(DelayedTasks.class));
        Lease held =
                host.bean(LockService.class).tryLock("report", Duration.ZERO).orElseThrow();
        site.jdbc.update("insert into fence values (?)", held.token());
        writeViews(host);

        // Leases are still being renewed.
        redis.nodes().get(0).call("CLIENT", "PAUSE", 60_000, "WRITE");
        dump.save(Dump.REDIS, redis);
        dump.save(List.copyOf(ddl), database.jdbc());
    }

    private void createTables() {
        Stream.of(
                        "create table event (id varchar(9), scope varchar(9), points int, millis bigint)",
                        "create table visit (counter varchar(20), id varchar(9), views int, millis bigint)",
                        "create table applied_batch (id varchar(200))",
                        "create table fence (token bigint)",
                        "create table spam (id varchar(9))",
                        "insert into spam values ('12')",
                        "create table post (id bigint primary key, title varchar(20), status tinyint(1),"
                                + " changed_at timestamp null)",
                        "insert into post values (1, 'First', 2, '2024-03-01 10:00:00'),"
                                + " (2, '热门', 1, '2024-03-02 10:00:00'), (3, 'Third', 0, '2024-03-03 10:00:00'),"
                                + " (4, 'Fourth', 0, '2024-03-04 10:00:00')",
                        "create table tag (post_id bigint, name varchar(9))",
                        "insert into tag values (1, 'java'), (1, 'redis'), (2, 'sql')")
                .forEach(site.jdbc::execute);
        for (String counter : site.names("views")) {
            String table = DumpedSite.table(counter);
            site.jdbc.execute(
                    "create table " + table + " (id bigint primary key, category varchar(9), view_count int)");
            site.jdbc.update("insert into " + table + " values (1, ?, 0), (12, ?, 0), (2, null, 0)", SCOPE, SCOPE);
        }
    }

    private void writeCluster() throws IOException {
        try (TestRedis cluster = TestRedis.start(RedisStack.configured().with(Topology.CLUSTER))) {
            site.start(cluster, "caches\\.post\\..*", Map.of()).close();
            dump.save(Dump.CLUSTER, cluster);
        }
    }

    private void writeTheDayBefore() {
        site.clock.set(DumpedSite.DUMPED_AT.minus(ofDays(1)));
        try (Host host = site.start(redis, "(?!caches).*", BEFORE_THE_CHANGE)) {
            site.addEvents(
                    host,
                    site.names("boards"),
                    IntStream.of(30, 20, 8, 6, 5, 5, 5, 2, 2, 0, 0, 0)
                            .mapToObj(Duration::ofDays)
                            .toArray(Duration[]::new));
            Board rolling = host.board("rolling").scope("large");
            IntStream.rangeClosed(1, DumpedSite.ROLLING_IDS).forEach(id -> rolling.add(id, id));
            site.recordViews(host);
            site.names("views").forEach(counter -> host.views(counter).sync());
        }
        site.clock.set(DumpedSite.DUMPED_AT);
    }

    private void writeBoards(Host host) {
        List<String> boards = List.copyOf(host.bean(RankService.class).names());
        site.addEvents(host, boards, ofHours(23), ofHours(5), ofHours(5), ofMinutes(14), ofMinutes(3));
        if (boards.contains("moderated")) {
            Board moderated = host.board("moderated");
            moderated.hide("a:b");
            moderated.hide("2");
            moderated.top(1);
            // The windows have yet to apply this one.
            moderated.show("2");
        }

        whileLoadingStop(() -> host.bean(RankService.class).rebuild("rebuilding"));
        whileLoadingStop(() -> site.start(redis, "boards\\.changing\\..*", Map.of("rankcache.startup-timeout", "10m")));
        site.addEvents(host, boards, ofDays(3), ofMinutes(1), Duration.ZERO);
        host.flush();

        // The layout that first names a retired generation travels as a string inside JSON.
        cutOffAfter("unswept", "retired\\\":[\\\"", node -> {
            // Only a change of the score, here and back, replaces a generation.
            site.start(redis, "boards\\.unswept\\..*", Map.of("rankcache.boards.unswept.score", "highest"))
                    .close();
            node.bean(RankService.class).rebuild("unswept");
        });
        String bucket = redis.keys(NAMESPACE + ":rank:{rolling}:").stream()
                .filter(key -> key.matches(".*}:[^:]+:b:.*"))
                .findFirst()
                .orElseThrow();
        cutOffAfter(
                "rolling", bucket, node -> node.board("rolling").scope("large").top(1));
    }

    private void writeCaches(PreloadRegistry caches) {
        PreloadedCache<Post> posts = caches.cache("post", Post.class);
        posts.refresh(2);
        posts.evict(4);
        assertThat(posts.get(9)).isEmpty();
        whileLoadingStop(() -> caches.list("loading", String.class).get(2));
        whileLoadingStop(() -> caches.reload("loading"));
    }

    private void writeTasks(DelayedTasks tasks) {
        tasks.schedule("mail", "due", "热门🔥", Duration.ZERO);
        tasks.schedule("mail", "waiting", "later", ofDays(36_000));
        tasks.schedule("doomed", "dead", "last words", Duration.ZERO);
        eventually().until(() -> !tasks.dead("doomed", 9).isEmpty());
        untilAThreadStops(() -> tasks.schedule("running", "begun", "once more", Duration.ZERO));
        untilAThreadStops(() -> tasks.schedule("running", "replaced", "old", Duration.ZERO));
        tasks.schedule("running", "replaced", "new", Duration.ZERO);
    }

    private void writeViews(Host host) throws SQLException {
        site.recordViews(host);
        for (String counter : site.names("views")) {
            if (counter.matches(".*(claimed|outside)")) {
                stopSync(host.views(counter), Stop.BEFORE_COMMIT);
            } else if (counter.endsWith("committed")) {
                stopSync(host.views(counter), Stop.AFTER_COMMIT);
            } else if (counter.equals("row-locked")) {
                Connection editor = database.dataSource().getConnection();
                editor.setAutoCommit(false);
                editor.createStatement().execute("select id from row_locked_views where id = 12 for update");
                stopSync(host.views(counter), Stop.AFTER_COMMIT);
            }
        }
        site.recordViews(host);
        for (String visitor : List.of("ann", "bob")) {
            host.views().record(1, visitor);
            site.noteViews("post", "1", 1);
        }
        host.flush();
        site.names("views").forEach(counter -> host.views(counter).counts(List.of("1", NO_ROW)));
    }

    private void stopSync(Views views, Stop stop) {
        views.record(NO_ROW);
        nextSync = stop;
        untilAThreadStops(views::sync);
        nextSync = Stop.NEVER;
    }

    /** Has another node call a board, and parts it from Redis once it has sent a request with that text. */
    private void cutOffAfter(String board, String request, Consumer<Host> call) {
        FaultyProxy proxy = FaultyProxy.to(redis.port());
        FaultyProxy deadEnd = FaultyProxy.to(redis.port());
        deadEnd.refuse();
        Host node =
                site.start(redis, "boards\\." + board + "\\..*", Map.of("spring.data.redis.port", "" + proxy.port()));
        // The node connects at its first call.
        node.board(board).size();
        proxy.redirectTo(deadEnd.port());
        proxy.dropReplyTo(request);
        inBackground(() -> call.accept(node));
        eventually().until(() -> proxy.faults() > 0);
    }

    private void whileLoadingStop(Runnable call) {
        site.whileLoading = this::stopThread;
        untilAThreadStops(call);
        site.whileLoading = () -> {};
    }

    private void untilAThreadStops(Runnable call) {
        int before = stoppedThreads.get();
        inBackground(call);
        eventually().until(() -> stoppedThreads.get() > before);
    }

    private void stopThread() {
        stoppedThreads.incrementAndGet();
        new Semaphore(0).acquireUninterruptibly();
    }

    private static void inBackground(Runnable call) {
        Thread thread = new Thread(call);
        thread.setDaemon(true);
        thread.start();
    }

    private record Handler(String queue, Runnable work) implements DelayedTaskHandler {
        @Override
        public void handle(DelayedTask task) {
            work.run();
        }
    }

    /** Notes the statements that create tables, and stops a sync at its commit. */
    private final class WatchedDataSource extends DelegatingDataSource {
        WatchedDataSource() {
            super(database.dataSource());
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            AtomicBoolean syncs = new AtomicBoolean();
            return intercept(Connection.class, connection, call -> {
                if (firstText(call).startsWith("update rankcache_sync")) {
                    syncs.set(true);
                } else if (call.getMethod().getName().equals("commit") && syncs.get() && nextSync != Stop.NEVER) {
                    if (nextSync == Stop.AFTER_COMMIT) {
                        connection.commit();
                    }
                    connection.rollback();
                    stopThread();
                }
                Object result = call.proceed();
                return call.getMethod().getName().equals("createStatement")
                        ? intercept(Statement.class, result, this::noteDdl)
                        : result;
            });
        }

        private Object noteDdl(MethodInvocation call) throws Throwable {
            Object result = call.proceed();
            String sql = firstText(call).replaceAll("--.*", "").strip();
            if (sql.startsWith("create ")) {
                ddl.add(sql);
            }
            return result;
        }

        private static String firstText(MethodInvocation call) {
            return call.getArguments().length > 0 && call.getArguments()[0] instanceof String text ? text : "";
        }

        private static <T> T intercept(Class<T> type, Object target, MethodInterceptor interceptor) {
            ProxyFactory factory = new ProxyFactory(type, interceptor);
            factory.setTarget(target);
            return type.cast(factory.getProxy());
        }
    }
}
