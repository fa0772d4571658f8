package io.github.rankcache.test;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.DynamicPropertyRegistrar;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Which Redis and which namespace a context gets. The nested classes stand for a user's test classes. */
class ChoiceOfRedisTests {
    private static final TestRedis OWN = TestRedis.start();
    private static final Database SQL = TestDatabase.H2.create();

    @BeforeEach
    void empty() {
        OWN.flushAll();
    }

    @AfterAll
    static void stop() {
        OWN.close();
        SQL.close();
    }

    private static void run(Class<?> testClass, Consumer<ApplicationContext> test) {
        TestContext context = new TestContextManager(testClass).getTestContext();
        try {
            test.accept(context.getApplicationContext());
        } finally {
            context.markApplicationContextDirty(null);
        }
    }

    private static int port(ApplicationContext context) {
        return context.getBean(LettuceConnectionFactory.class).getPort();
    }

    private static void addPost(ApplicationContext context) {
        context.getBean(JdbcTemplate.class)
                .execute(
                        "insert into post (id, title, hidden, view_count, comment_count) values (1, 'Bread', false, 0, 0);"
                                + " insert into comment (id, post_id) values (1, 1)");
    }

    @SpringBootTest(classes = Blog.class, properties = "rankcache.namespace=shop")
    static class Configured {
        @DynamicPropertySource
        static void servers(DynamicPropertyRegistry properties) {
            OWN.properties().forEach((name, value) -> properties.add(name, () -> value));
            SQL.properties().forEach((name, value) -> properties.add(name, () -> value));
        }
    }

    @Test
    void aConfiguredRedisIsUsedAndLeftAsItWas() {
        OWN.template().opsForValue().set("shop:rank:{hot}:layout", "of the running application");

        run(Configured.class, context -> {
            context.getBean(RankCacheTester.class).reset();
            addPost(context);
            context.getBean(RankCacheTester.class).settle();
            context.getBean(ViewCounter.class).views("post").record(1);
            assertThat(OWN.keys("shop-test-")).isNotEmpty();
            assertThat(OWN.keys("post:")).isNotEmpty();
            assertThat(SQL.jdbc().queryForList("select shard from rankcache_sync"))
                    .isNotEmpty();
        });

        assertThat(OWN.keys("")).containsExactly("shop:rank:{hot}:layout");
        assertThat(SQL.jdbc().queryForList("select shard from rankcache_sync")).isEmpty();
    }

    static class Details {
        @Bean
        DataRedisConnectionDetails redis() {
            return new DataRedisConnectionDetails() {
                @Override
                public Standalone getStandalone() {
                    return Standalone.of("127.0.0.1", OWN.port());
                }
            };
        }
    }

    @SpringBootTest(classes = {Blog.class, Details.class})
    static class WithServiceConnection {}

    @Test
    void aServiceConnectionIsUsed() {
        run(WithServiceConnection.class, context -> {
            assertThat(port(context)).isEqualTo(OWN.port());
            assertThat(context.getEnvironment().getProperty("spring.data.redis.port"))
                    .isNull();
        });
    }

    @SpringBootTest(
            classes = Blog.class,
            properties = {"rankcache-test.private-redis=true", "rankcache-test.background=true"})
    static class PrivateInBackground extends Configured {}

    @Test
    void aTestCanAskForThePrivateRedisAndForBackgroundWork() {
        run(PrivateInBackground.class, context -> {
            addPost(context);

            eventually()
                    .until(() -> context.getBean(RankService.class).board("hot").size() == 1);
            assertThat(OWN.keys("")).isEmpty();
        });
    }

    @SpringBootTest(classes = Blog.class)
    static class Plain {}

    @Test
    void outsideATestTheApplicationFollowsAsInProductionOnAnotherDatabaseOfTheSameRedis() {
        try (ConfigurableApplicationContext running = SpringApplication.run(Blog.class)) {
            addPost(running);
            eventually().until(() -> running.getBean(StringRedisTemplate.class).hasKey("post:1"));
            assertThat(running.getBean(StringRedisTemplate.class).keys("blog:rank:*"))
                    .isNotEmpty();

            run(Plain.class, test -> {
                assertThat(port(test)).isEqualTo(port(running));
                assertThat(test.getBean(StringRedisTemplate.class).hasKey("post:1"))
                        .isFalse();
            });
        }
    }

    static class LateNamespace {
        @Bean
        DynamicPropertyRegistrar namespace() {
            return properties -> properties.add("rankcache.namespace", () -> "shared");
        }
    }

    @SpringBootTest(classes = {Blog.class, LateNamespace.class})
    static class WithForeignNamespace {}

    @Test
    void aNamespaceThatItDidNotMakeIsRefused() {
        assertThatException()
                .isThrownBy(() -> run(WithForeignNamespace.class, context -> {}))
                .withStackTraceContaining("empties no other");
    }

    @SpringBootTest(
            classes = Blog.class,
            properties = {
                "rankcache-test.private-redis=true",
                "spring.data.redis.cluster.nodes=127.0.0.1:1",
                "spring.data.redis.sentinel.master=main",
                "spring.data.redis.sentinel.nodes=127.0.0.1:1",
                "spring.data.redis.ssl.enabled=true",
                "rankcache.startup-timeout=5s"
            })
    static class PrivateDespiteCluster {}

    @Test
    void thePrivateRedisReplacesAnyTopologyAndTls() {
        run(PrivateDespiteCluster.class, context -> {
            addPost(context);
            context.getBean(RankCacheTester.class).settle();

            assertThat(context.getBean(StringRedisTemplate.class).hasKey("post:1"))
                    .isTrue();
        });
    }

    static class OwnFactory {
        @Bean
        LettuceConnectionFactory redis() {
            return new LettuceConnectionFactory("127.0.0.1", OWN.port());
        }
    }

    @SpringBootTest(
            classes = {Blog.class, OwnFactory.class},
            properties = "rankcache-test.private-redis=true")
    static class PrivateDespiteOwnFactory {}

    @Test
    void aFactoryThatIgnoresThePrivateRedisIsRefusedBeforeAnyWrite() {
        assertThatException()
                .isThrownBy(() -> run(PrivateDespiteOwnFactory.class, context -> {}))
                .withStackTraceContaining("does not lead to the private Redis");
        assertThat(OWN.keys("")).isEmpty();
    }

    @Test
    void aPausedContextKeepsItsDataUntilItCloses() {
        run(Configured.class, context -> {
            addPost(context);
            context.getBean(RankCacheTester.class).settle();
            Board manual = context.getBean(RankService.class).board("manual");
            manual.add(1, 5);

            ((ConfigurableApplicationContext) context).pause();
            ((ConfigurableApplicationContext) context).restart();

            assertThat(manual.size()).isEqualTo(1);
            assertThat(OWN.keys("post:")).isNotEmpty();
            ((ConfigurableApplicationContext) context).pause();
        });

        assertThat(OWN.keys("")).isEmpty();
    }

    @Test
    void backgroundWorkCannotBeSettledInATransaction() {
        run(
                PrivateInBackground.class,
                context -> assertThatIllegalStateException()
                        .isThrownBy(() -> context.getBean(TransactionTemplate.class)
                                .executeWithoutResult(status ->
                                        context.getBean(RankCacheTester.class).settle()))
                        .withMessageContaining("rankcache-test.background"));
    }
}
