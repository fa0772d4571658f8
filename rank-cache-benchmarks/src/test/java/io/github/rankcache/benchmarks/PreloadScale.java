package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.LoadReport;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Loading a cache from SQL in a JVM with a small heap. */
final class PreloadScale {
    private static final int ROWS = 1_000_000;
    private static final String RESULT = "seconds ";

    private PreloadScale() {}

    static void measure(Report report) {
        report.table(
                "Loading a cache in a 128 MB heap",
                "From",
                "100,000 rows, s",
                "1,000,000 rows, s",
                "Times as long",
                "Target");
        for (TestDatabase kind : List.of(TestDatabase.POSTGRESQL, TestDatabase.MYSQL)) {
            try (Database database = kind.create()) {
                fill(database);
                List<String> options = List.of(
                        "-Xmx128m",
                        "-XX:TieredStopAtLevel=4",
                        "-D" + Bench.PORT + "=" + Integer.getInteger(Bench.PORT));
                try (ChildJvm loader = ChildJvm.start(
                        options, PreloadScale.class, database.url(), database.user(), database.password())) {
                    double few =
                            Double.parseDouble(loader.awaitLine(RESULT + "few").split(" ", -1)[2]);
                    double all =
                            Double.parseDouble(loader.awaitLine(RESULT + "all").split(" ", -1)[2]);
                    report.row(
                            kind == TestDatabase.MYSQL ? "MySQL" : "PostgreSQL",
                            few,
                            all,
                            all / few,
                            Report.verdict("at most 12", all / few <= 12));
                }
            }
        }
    }

    private static void fill(Database database) {
        database.jdbc().execute("create table thousand (n int)");
        database.jdbc()
                .execute("insert into thousand values "
                        + IntStream.range(0, 1000).mapToObj(n -> "(" + n + ")").collect(Collectors.joining(",")));
        database.jdbc()
                .execute(
                        "create table post (id bigint primary key, title varchar(99), comments int, summary varchar(99))");
        database.jdbc()
                .update(
                        "insert into post select a.n * 1000 + b.n, concat('Post number ', a.n, b.n), b.n, ? from thousand a, thousand b order by 1",
                        Post.of(0).summary());
    }

    public static void main(String[] arguments) throws Exception {
        load(arguments, "warm-up", ROWS / 5);
        load(arguments, "few", ROWS / 10);
        load(arguments, "all", ROWS);
    }

    private static void load(String[] login, String name, int rows) throws Exception {
        try (Bench bench = new Bench()) {
            PreloadRegistry caches = bench.with("dataSource", new DriverManagerDataSource(login[0], login[1], login[2]))
                    .start(
                            "rankcache.caches.post.query=select * from post where id < " + rows,
                            "rankcache.caches.post.preload=none")
                    .getBean(PreloadRegistry.class);
            LoadReport loaded = caches.reload("post");
            assertThat(loaded.loaded()).isEqualTo(rows);
            System.out.println(RESULT + name + " " + loaded.took().toMillis() / 1000.0);
        }
    }
}
