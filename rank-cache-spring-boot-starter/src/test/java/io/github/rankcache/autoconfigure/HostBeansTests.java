package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class HostBeansTests {
    private static final String[] BLOG = {
        "rankcache.boards.hot.source=blog",
        "rankcache.boards.hot.details=post",
        "rankcache.views.post=",
        "rankcache.caches.post.handler=blog"
    };

    @AutoClose
    private final Database first = Hosts.blog();

    @AutoClose
    private final Database second = Hosts.blog();

    @Test
    void aBeanThatWeCallMayTakeHandlesInItsConstructorAndRunsInATransaction() {
        Hosts.withSql(TestRedis.shared(), first)
                .withBean("blog", Blog.class)
                .withPropertyValues(BLOG)
                .run(context -> {
                    Blog blog = context.getBean(Blog.class);
                    assertThat(blog.hot.top(1)).extracting(RankEntry::id).containsExactly("1");
                    assertThat(blog.posts.get(1)).contains(new Post(1, "One"));
                    assertThat(blog.views.count(1)).isZero();
                    assertThat(blog.reads).containsOnly("events in read-write", "rows in read-only");
                });
    }

    @Test
    void aHostWithoutSqlNeedsNoTransactions() {
        Hosts.minimal()
                .withBean("blog", Blog.class)
                .withPropertyValues(BLOG)
                .run(context ->
                        assertThat(context.getBean(Blog.class).reads).containsOnly("events in none", "rows in none"));
    }

    @Test
    void aWrongBeanNameListsTheRightOnes() {
        Hosts.minimal()
                .withBean("blog", Blog.class)
                .withPropertyValues(BLOG)
                .withPropertyValues("rankcache.caches.post.handler=blgo")
                .run(context -> assertFails(
                        context, "rankcache.caches.post.handler: There is no bean named \"blgo\"", "bean: blog."));
    }

    @Test
    void aWrongTypeStopsStartUpEvenWhenBeansAreLazy() {
        Hosts.minimal()
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .withBean("store", String.class, () -> "text")
                .withPropertyValues("rankcache.views.post.store=store")
                .run(context -> assertFails(context, "rankcache.views.post.store", "String, not a ViewStore"));
    }

    @Test
    void anEntrysDataSourceGoesBeforeTheCommonOneWhichGoesBeforeThePrimary() {
        second.jdbc().update("update post set title = 'Second'");
        ApplicationContextRunner host = twoDataSources(true);

        host.run(context -> assertThat(title(context)).isEqualTo("One"));
        host.withPropertyValues("rankcache.data-source=second", "rankcache.namespace=" + TestRedis.namespace())
                .run(context -> assertThat(title(context)).isEqualTo("Second"))
                .withPropertyValues(
                        "rankcache.caches.post.data-source=first", "rankcache.namespace=" + TestRedis.namespace())
                .run(context -> assertThat(title(context)).isEqualTo("One"));
    }

    @Test
    void twoDataSourcesWithoutAPrimaryNeedAChoice() {
        twoDataSources(false)
                .run(context -> assertFails(context, "rankcache.caches.post.data-source", "first, second"));
    }

    @Test
    void aWrongCommonDataSourceStopsStartUpEvenIfNothingUsesIt() {
        Hosts.minimal()
                .withPropertyValues("rankcache.data-source=reports")
                .run(context -> assertFails(context, "rankcache.data-source: There is no bean named \"reports\""));
    }

    private ApplicationContextRunner twoDataSources(boolean primary) {
        return Hosts.minimal()
                .withBean(
                        "first",
                        DataSource.class,
                        () -> new DelegatingDataSource(first.dataSource()),
                        definition -> definition.setPrimary(primary))
                .withBean("second", DataSource.class, () -> new DelegatingDataSource(second.dataSource()))
                .withPropertyValues("rankcache.caches.post.query=select id, title from post");
    }

    private static String title(AssertableApplicationContext context) {
        return context.getBean(PreloadRegistry.class)
                .cache("post", Post.class)
                .get(1)
                .orElseThrow()
                .title();
    }

    private static void assertFails(AssertableApplicationContext context, String... words) {
        assertThat(context).getFailure().rootCause().hasMessageContainingAll(words);
    }

    record Post(long id, String title) {}

    static class Blog implements RankSource, PreloadHandler<Post> {
        final Set<String> reads = ConcurrentHashMap.newKeySet();
        final Instant written = Instant.now().minusSeconds(60);
        final Board hot;
        final Views views;
        final PreloadedCache<Post> posts;

        Blog(RankService ranks, ViewCounter counter, PreloadRegistry caches) {
            hot = ranks.board("hot");
            views = counter.views("post");
            posts = caches.cache("post", Post.class);
        }

        @Override
        public Stream<RankEvent> events(Instant since, Instant until) {
            return noting("events", RankEvent.of(1, 1, written));
        }

        @Override
        public Stream<Post> loadAll() {
            return noting("rows", new Post(1, "One"));
        }

        /** Notes the transaction at the moment when the stream is consumed. */
        private <T> Stream<T> noting(String what, T element) {
            return Stream.of(element).map(consumed -> {
                boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
                boolean active = TransactionSynchronizationManager.isActualTransactionActive();
                reads.add(what + " in " + (!active ? "none" : readOnly ? "read-only" : "read-write"));
                return consumed;
            });
        }
    }
}
