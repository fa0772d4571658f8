package io.github.rankcache.autoconfigure;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.internal.Caches;
import io.github.rankcache.internal.Node;
import java.time.ZoneId;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;

/** Sets up the caches of {@code rankcache.caches} and of the preload table. */
@Configuration(proxyBeanMethods = false)
class CachesConfiguration {

    @Bean
    @Order(10)
    Caches rankCacheCaches(Node node, RankCacheProperties properties, HostBeans beans, Environment environment) {
        CacheDefinitions definitions = new CacheDefinitions(properties, beans);
        String name = properties.preloadTable();
        ZoneId hibernateZone = HostMappers.hibernateZone(environment);
        Caches caches;
        if (name == null) {
            caches = new Caches(node, definitions.with(List.of()), hibernateZone);
        } else {
            PreloadTable table = new PreloadTable(
                    name,
                    environment.getProperty("spring.application.name", ""),
                    beans.dataSource(PreloadTable.PROPERTY, null));
            caches = new Caches(node, () -> definitions.with(table.read()), hibernateZone);
        }
        beans.checkAtStart(all -> caches.checkClasses(new CachedClassCheck(all, node, properties.sqlZone() != null)));
        return caches;
    }

    @Bean
    @ConditionalOnMissingBean
    PreloadRegistry rankCachePreloadRegistry(Caches caches) {
        return caches.registry();
    }
}
