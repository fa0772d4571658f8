package io.github.rankcache.autoconfigure;

import freemarker.template.TemplateDirectiveModel;
import io.github.rankcache.rank.RankService;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** Adds {@code <@hots>} to each of the host's FreeMarker configurations that has no variable of that name. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(TemplateDirectiveModel.class)
class FreeMarkerConfiguration {
    @Bean(defaultCandidate = false)
    TemplateDirectiveModel rankCacheHots(ObjectProvider<RankService> ranks) {
        return new HotsDirective(SingletonSupplier.<RankService>of(ranks::getObject)::obtain);
    }

    @Bean
    SmartInitializingSingleton rankCacheHotsRegistrar(
            ObjectProvider<freemarker.template.Configuration> configurations,
            @Qualifier("rankCacheHots") TemplateDirectiveModel hots) {
        return () -> configurations.stream()
                .filter(configuration -> configuration.getSharedVariable(HotsDirective.NAME) == null)
                .forEach(configuration -> configuration.setSharedVariable(HotsDirective.NAME, hots));
    }
}
