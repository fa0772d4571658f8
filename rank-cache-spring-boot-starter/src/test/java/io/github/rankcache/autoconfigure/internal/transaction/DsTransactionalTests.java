package io.github.rankcache.autoconfigure.internal.transaction;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import com.baomidou.dynamic.datasource.annotation.DSTransactional;
import com.baomidou.dynamic.datasource.aop.DynamicDataSourceAnnotationAdvisor;
import com.baomidou.dynamic.datasource.aop.DynamicLocalTransactionInterceptor;
import com.baomidou.dynamic.datasource.tx.DsPropagation;
import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Each write goes to SQL and to a board and a queue. Whatever the transactions do, all three must keep the same ones.
 */
class DsTransactionalTests {

    private static final String ON_PURPOSE = "Thrown on purpose";

    private final List<String> written = new ArrayList<>();
    private Transactions in;
    private JdbcTemplate jdbc;
    private Board board;
    private DelayedTasks tasks;

    record Post(long id, String title) {}

    /** The library cannot release a savepoint on H2 or PostgreSQL. */
    @Test
    @Tag("full")
    void onlyWhatSqlCommitsTakesEffect() {
        run(TestDatabase.MARIADB, context -> {
            TransactionTemplate spring =
                    new TransactionTemplate(new JdbcTransactionManager(context.getBean(DataSource.class)));

            in.required(() -> {
                write("committed");
                assertThat(board.size()).isZero();
            });
            fails(() -> in.required(() -> writeAndThrow("rolled back")));
            fails(() -> in.forgiving(() -> writeAndThrow("committed by rule")));
            in.required(() -> {
                write("outer");
                fails(() -> in.required(() -> writeAndThrow("joined, and the caller commits")));
                fails(() -> in.requiresNew(() -> writeAndThrow("new, rolled back")));
                fails(() -> in.nested(() -> writeAndThrow("nested, rolled back")));
                in.nested(() -> write("nested, committed"));
            });
            fails(() -> in.required(() -> {
                write("outer, rolled back");
                in.required(() -> write("joined, and the caller rolls back"));
                in.requiresNew(() -> write("new, committed"));
                in.nested(() -> write("nested, and the caller rolls back"));
                in.notSupported(() -> write("outside"));
                spring.executeWithoutResult(status -> write("Spring's, inside"));
                throw new IllegalStateException(ON_PURPOSE);
            }));
            fails(
                    "ConnectionProxy.notify",
                    () -> in.forgiving(() -> {
                        write("commit fails");
                        Long connection = jdbc.queryForObject("select connection_id()", Long.class);
                        in.notSupported(() -> jdbc.execute("kill " + connection));
                    }));
            in.required(() -> write("after a failed commit"));

            List<String> committed = jdbc.queryForList("select name from entry", String.class);
            assertThat(committed).hasSize(8).hasSizeLessThan(written.size());
            assertThat(board.top(99)).extracting(RankEntry::id).containsExactlyInAnyOrderElementsOf(committed);
            assertThat(written.stream().filter(name -> tasks.cancel("mail", name)))
                    .containsExactlyInAnyOrderElementsOf(committed);
        });
    }

    @Test
    void theCacheNeverKeepsARolledBackRow() {
        run(TestDatabase.H2, context -> {
            PreloadedCache<Post> posts = context.getBean(PreloadRegistry.class).cache("post", Post.class);

            fails(() -> in.required(() -> {
                jdbc.update("update post set title = 'Rolled back' where id = 1");
                jdbc.update("insert into post values (9, 'Rolled back')");
                posts.refresh(1);
                assertThat(posts.get(9)).isPresent();
                throw new IllegalStateException(ON_PURPOSE);
            }));
            in.required(() -> {
                posts.refresh(2);
                jdbc.update("update post set title = 'Committed' where id = 2");
            });

            eventually().untilAsserted(() -> assertThat(posts.get(2)).contains(new Post(2, "Committed")));
            assertThat(posts.get(1)).contains(new Post(1, "One"));
            assertThat(posts.get(9)).isEmpty();
        });
    }

    private void run(TestDatabase kind, Consumer<ApplicationContext> test) {
        try (Database database = kind.create()) {
            database.jdbc().execute("create table post (id bigint primary key, title varchar(99))");
            database.jdbc().execute("insert into post values (1, 'One'), (2, 'Two')");
            database.jdbc().execute("create table entry (name varchar(99))");
            host(database).run(context -> {
                in = context.getBean(Transactions.class);
                jdbc = new JdbcTemplate(context.getBean(DataSource.class));
                board = context.getBean(RankService.class).board("entries");
                tasks = context.getBean(DelayedTasks.class);
                test.accept(context);
            });
        }
    }

    /** The beans that dynamic-datasource's starter would define. */
    private static ApplicationContextRunner host(Database database) {
        return Hosts.minimal()
                .withConfiguration(
                        AutoConfigurations.of(AopAutoConfiguration.class, DsTransactionalAutoConfiguration.class))
                .withBean(
                        "dynamic",
                        DataSource.class,
                        () -> new DynamicRoutingDataSource(List.of(() -> Map.of("master", database.dataSource()))))
                .withBean(
                        "dynamicTransactionAdvisor",
                        Advisor.class,
                        () -> new DynamicDataSourceAnnotationAdvisor(
                                new DynamicLocalTransactionInterceptor(true), DSTransactional.class),
                        definition -> definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE))
                .withBean(Transactions.class)
                .withPropertyValues(
                        "rankcache.data-source=dynamic",
                        "rankcache.boards.entries.windows=all",
                        "rankcache.caches.post.query=select id, title from post");
    }

    private void write(String name) {
        written.add(name);
        jdbc.update("insert into entry values (?)", name);
        board.add(name, 1);
        tasks.schedule("mail", name, "", Duration.ofDays(1));
    }

    private void writeAndThrow(String name) {
        write(name);
        throw new IllegalStateException(ON_PURPOSE);
    }

    private static void fails(Runnable work) {
        fails(ON_PURPOSE, work);
    }

    private static void fails(String expected, Runnable work) {
        assertThatException().isThrownBy(work::run).withStackTraceContaining(expected);
    }

    public static class Transactions {

        @DSTransactional
        public void required(Runnable work) {
            work.run();
        }

        @DSTransactional(noRollbackFor = RuntimeException.class)
        public void forgiving(Runnable work) {
            work.run();
        }

        @DSTransactional(propagation = DsPropagation.REQUIRES_NEW)
        public void requiresNew(Runnable work) {
            work.run();
        }

        @DSTransactional(propagation = DsPropagation.NESTED)
        public void nested(Runnable work) {
            work.run();
        }

        @DSTransactional(propagation = DsPropagation.NOT_SUPPORTED)
        public void notSupported(Runnable work) {
            work.run();
        }
    }
}
