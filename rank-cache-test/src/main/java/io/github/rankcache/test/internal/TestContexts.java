package io.github.rankcache.test.internal;

import io.github.rankcache.internal.Node;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/** Gives each test context that has rank-cache a namespace of its own, and a {@link Tester}. */
final class TestContexts implements ContextCustomizerFactory {
    @Override
    public ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        return new Customizer();
    }

    /** A record, so that all are equal and contexts are still shared between test classes. */
    private record Customizer() implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            context.addBeanFactoryPostProcessor(beans -> {
                if (beans.getBeanNamesForType(Node.class, true, false).length > 0) {
                    register(context.getEnvironment(), beans);
                }
            });
        }
    }

    private static void register(ConfigurableEnvironment environment, ConfigurableListableBeanFactory beans) {
        String given = environment.getProperty("rankcache.namespace", "").strip();
        String base = given.isEmpty()
                ? environment.getProperty("spring.application.name", "").strip()
                : given;
        if (!base.isEmpty()) {
            String own = base + "-test-" + UUID.randomUUID().toString().substring(24);
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource(Tester.NAMESPACE_SOURCE, Map.of("rankcache.namespace", own)));
        }
        ((BeanDefinitionRegistry) beans)
                .registerBeanDefinition("rankCacheTester", new RootBeanDefinition(Tester.class));
    }
}
