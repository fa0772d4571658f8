package io.github.rankcache.stacks;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.Ranking;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;

/** One running Spring Boot application, which knows the library by its properties and public API alone. */
final class Host implements AutoCloseable {

    static {
        // Boot would reset Logback at each start, and drop a test's LogCapture.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    record Post(long id, String title) {}

    /** A bean that a setting refers to by name. */
    record Named(String name, Object bean) {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}

    final Clock clock;
    private final ConfigurableApplicationContext context;

    /** Starts the application. Each of the beans is an instance, a {@link Named} one, or a class to create. */
    Host(Map<String, String> properties, Clock clock, Object... beans) {
        Map<String, Object> defaults = new HashMap<>();
        defaults.put("spring.main.web-application-type", "none");
        defaults.putAll(properties);

        SpringApplication application = new SpringApplication(Application.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setRegisterShutdownHook(false);
        application.setDefaultProperties(defaults);
        application.addInitializers((GenericApplicationContext starting) -> {
            starting.getBeanFactory().registerSingleton("clock", clock);
            for (int i = 0; i < beans.length; i++) {
                if (beans[i] instanceof Class<?> type) {
                    starting.registerBean("hostBean" + i, type);
                } else if (beans[i] instanceof Named named) {
                    starting.getBeanFactory().registerSingleton(named.name(), named.bean());
                } else {
                    starting.getBeanFactory().registerSingleton("hostBean" + i, beans[i]);
                }
            }
        });
        this.clock = clock;
        this.context = application.run();
    }

    static Map<String, Long> scores(Ranking ranking) {
        Map<String, Long> scores = new TreeMap<>();
        ranking.page(0, 10_000).forEach(entry -> scores.put(entry.id(), Math.round(entry.score())));
        return scores;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    Board board(String name) {
        return bean(RankService.class).board(name);
    }

    Board hot() {
        return board("hot");
    }

    Views views(String name) {
        return bean(ViewCounter.class).views(name);
    }

    Views views() {
        return views("post");
    }

    PreloadedCache<Post> posts() {
        return bean(PreloadRegistry.class).cache("post", Post.class);
    }

    void flush() {
        bean(ViewCounter.class).flush();
        bean(RankService.class).flush();
    }

    @Override
    public void close() {
        context.close();
    }
}
