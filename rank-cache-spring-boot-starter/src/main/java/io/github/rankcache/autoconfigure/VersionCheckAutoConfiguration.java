package io.github.rankcache.autoconfigure;

import io.github.rankcache.autoconfigure.internal.OnEnabledCondition;
import io.github.rankcache.internal.settings.InvalidSettingException;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.cfg.PackageVersion;
import tools.jackson.databind.json.JsonMapper;

/**
 * Says which version to set when Spring Boot or Jackson's annotations are too old, before any other bean is created.
 */
@AutoConfiguration
@Conditional(OnEnabledCondition.class)
final class VersionCheckAutoConfiguration {

    /** Came with Spring 6.1, and so with Spring Boot 3.2. */
    private static final String NEWEST_SPRING_TYPE = "org.springframework.transaction.TransactionExecutionListener";

    @Bean
    static BeanFactoryPostProcessor rankCacheVersionCheck(Environment environment) {
        checkSpringBoot();
        if (hasBoardsOrCaches(Binder.get(environment))) {
            checkJackson();
        }
        return beans -> {};
    }

    private static void checkSpringBoot() {
        if (!ClassUtils.isPresent(NEWEST_SPRING_TYPE, VersionCheckAutoConfiguration.class.getClassLoader())) {
            throw new InvalidSettingException(
                    "Spring Boot",
                    "Version " + SpringBootVersion.getVersion() + " is too old for rank-cache.",
                    "Upgrade to Spring Boot 3.2 or later.");
        }
    }

    /** Spring Boot 3 chooses the annotations for its Jackson 2, and our Jackson 3 has to share them. */
    private static void checkJackson() {
        try {
            JsonMapper.builder().build().writeValueAsString(new int[0]);
        } catch (LinkageError e) {
            // Jackson 3.0 goes with the annotations of 2.20, 3.1 with those of 2.21, and so on.
            String needed = "2." + (20 + PackageVersion.VERSION.getMinorVersion());
            throw new InvalidSettingException(
                    "com.fasterxml.jackson.core:jackson-annotations",
                    "The version on the class path is too old for rank-cache's boards and caches.",
                    "Set it to " + needed
                            + " in your dependency management. Your other Jackson modules can stay as they are.");
        }
    }

    private static boolean hasBoardsOrCaches(Binder binder) {
        return !binder.bind("rankcache.preload-table", String.class)
                        .orElseGet(() -> "")
                        .isBlank()
                || Stream.of("rankcache.boards", "rankcache.caches")
                        .anyMatch(name -> binder.bind(name, Bindable.mapOf(String.class, Object.class))
                                .isBound());
    }
}
