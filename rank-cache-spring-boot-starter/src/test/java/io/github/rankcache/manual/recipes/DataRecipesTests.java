package io.github.rankcache.manual.recipes;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.counter.Counters;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.HashOperations;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.annotation.Transactional;

class DataRecipesTests {
    record Country(String code, String name) {}

    record Product(long id, String name) {}

    @Test
    void oldTotalsAreMovedOnceBesideNewViews() {
        try (Database database = Recipe.blog();
                TestRedis oldRedis = TestRedis.start()) {
            Recipe.named("Moving from a hand-written counter").on(database).run(context -> {
                Views views = context.getBean(ViewCounter.class).views("post");
                views.record(1);
                views.sync();
                // An old node is still counting, and its job has written only a part of that.
                oldRedis.template().opsForHash().putAll("post:views", Map.of("1", "107", "2", "20", "3", "4"));
                database.jdbc().update("update post set view_count = 105 where id = 1");

                for (int run = 0; run < 2; run++) {
                    views.record(1);
                    moveTotals(oldRedis.template(), JdbcClient.create(database.dataSource()));
                }
                views.sync();
                assertThat(database.jdbc().queryForList("select views from post order by id", Long.class))
                        .containsExactly(110L, 20L, 4L);
            });
        }
    }

    private static void moveTotals(StringRedisTemplate redis, JdbcClient jdbc) {
        HashOperations<String, String, String> hashes = redis.opsForHash();
        try (Cursor<Map.Entry<String, String>> totals = hashes.scan("post:views", ScanOptions.NONE)) {
            totals.forEachRemaining(old -> jdbc.sql("""
                    update post set views = views + :total - views_moved, views_moved = :total
                    where id = :id and views_moved < :total""")
                    .param("id", Long.parseLong(old.getKey()))
                    .param("total", Long.parseLong(old.getValue()))
                    .update());
        }
    }

    @Test
    void dictionaryIsOneOrderedList() {
        try (Database database = TestDatabase.H2.create()) {
            ApplicationContextRunner application =
                    Recipe.named("A dictionary table as one list").on(database);
            database.jdbc()
                    .update("insert into country values ('PE', 'Peru', 2), ('NO', 'Norway', 1), ('CL', 'Chile', 2)");
            application.run(context -> {
                PreloadRegistry caches = context.getBean(PreloadRegistry.class);
                List<Country> countries =
                        caches.list("countries", Country.class).get("all").orElse(List.of());

                assertThat(countries).extracting(Country::name).containsExactly("Norway", "Chile", "Peru");

                database.jdbc().update("update country set sort_order = 0 where code = 'PE'");
                caches.list("countries", Country.class).refresh("all");
                assertThat(caches.list("countries", Country.class).get("all").orElseThrow())
                        .extracting(Country::code)
                        .containsExactly("PE", "NO", "CL");
            });
        }
    }

    @Test
    void cacheableStaysOnCaffeineOnlyIfItIsNamed() {
        AutoConfigurations caching = AutoConfigurations.of(CacheAutoConfiguration.class);
        Hosts.minimal()
                .withConfiguration(caching)
                .withUserConfiguration(Caching.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("spring.cache.type"));
        Recipe.named("Beside `@Cacheable`")
                .withoutSql()
                .withConfiguration(caching)
                .withUserConfiguration(Caching.class)
                .run(context ->
                        assertThat(context.getBean(CacheManager.class)).isInstanceOf(CaffeineCacheManager.class));
    }

    static class Likes {
        private final JdbcClient jdbc;
        private final Counters counters;

        Likes(JdbcClient jdbc, Counters counters) {
            this.jdbc = jdbc;
            this.counters = counters;
        }

        @Transactional
        public void like(long postId, long userId) {
            jdbc.sql("insert into post_like values (?, ?)")
                    .params(postId, userId)
                    .update();
            counters.counter("likes").add(postId, 1);
        }
    }

    @Test
    void likesShowAtOnceAndFollowTheirRows() {
        try (Database database = Recipe.blog()) {
            Recipe.named("Likes")
                    .on(database)
                    .withPropertyValues("rankcache.views.post.table=post", "rankcache.follow-interval=100ms")
                    .withBean(JdbcClient.class, () -> JdbcClient.create(database.dataSource()))
                    .withBean(Likes.class)
                    .run(context -> {
                        Counters counters = context.getBean(Counters.class);
                        List<Long> postIds = List.of(1L);
                        context.getBean(Likes.class).like(1, 7);

                        Map<Long, Map<String, Long>> page = counters.counts(postIds, "post", "likes");

                        assertThat(page).containsEntry(1L, Map.of("post", 100L, "likes", 1L));
                        database.jdbc().update("insert into post_like values (1, 8), (1, 9)");
                        eventually()
                                .until(() ->
                                        database.jdbc().queryForObject("select sum(like_count) from post", Long.class)
                                                == 3);
                    });
        }
    }

    @Test
    void tenantsOfOneTableStayApart() {
        try (Database database = TestDatabase.H2.create()) {
            Recipe.named("Tenants in one table").on(database).run(context -> {
                PreloadRegistry caches = context.getBean(PreloadRegistry.class);
                RankService ranks = context.getBean(RankService.class);
                database.jdbc().update("insert into product values ('acme', 1, 'Anvil'), ('globex', 1, 'Globe')");
                ranks.board("best-sellers").scope("acme").add(1, 5);
                ranks.board("best-sellers").scope("globex").add(1, 2);
                long id = 1;

                List<String> seen = new ArrayList<>();
                for (String tenant : List.of("acme", "globex")) {
                    Optional<Product> product =
                            caches.cache("product", Product.class).get(CacheKey.of(tenant, id));
                    List<RankEntry> best =
                            ranks.board("best-sellers").scope(tenant).top(10);

                    seen.add(product.orElseThrow().name() + " " + best.get(0).score());
                }
                assertThat(seen).containsExactly("Anvil 5.0", "Globe 2.0");
            });
        }
    }

    @Test
    void tenantsBehindARoutingDataSourceStayApart() {
        try (Database acme = TestDatabase.H2.create();
                Database globex = TestDatabase.H2.create()) {
            acme.jdbc().execute("create table product (id bigint primary key, name text) as values (1, 'Anvil')");
            globex.jdbc().execute("create table product (id bigint primary key, name text) as values (1, 'Globe')");
            AbstractRoutingDataSource alwaysAcme = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return "acme";
                }
            };
            alwaysAcme.setTargetDataSources(Map.of("acme", acme.dataSource(), "globex", globex.dataSource()));
            Recipe.named("A database for each tenant")
                    .withoutSql()
                    .withBean("dataSource", DataSource.class, () -> alwaysAcme, bean -> bean.setPrimary(true))
                    .withBean("acmeDataSource", DataSource.class, acme::dataSource)
                    .withBean("globexDataSource", DataSource.class, globex::dataSource)
                    .run(context -> {
                        PreloadRegistry caches = context.getBean(PreloadRegistry.class);
                        acme.jdbc().update("insert into product values (2, 'Rocket')");
                        globex.jdbc().update("insert into product values (2, 'Atlas')");

                        List<String> seen = new ArrayList<>();
                        for (long id = 1; id <= 2; id++) {
                            for (String tenant : List.of("acme", "globex")) {
                                Optional<Product> product = caches.cache("product-" + tenant, Product.class)
                                        .get(id);

                                seen.add(product.orElseThrow().name());
                            }
                        }
                        assertThat(seen).containsExactly("Anvil", "Globe", "Rocket", "Atlas");
                    });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {}
}
