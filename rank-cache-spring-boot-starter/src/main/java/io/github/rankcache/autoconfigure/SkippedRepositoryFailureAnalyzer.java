package io.github.rankcache.autoconfigure;

import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.Order;
import org.springframework.data.repository.Repository;
import org.springframework.util.ClassUtils;

/**
 * With a second Spring Data module on the class path, each takes only the repositories that are marked as its own. This
 * starter brings one, so an application with Spring Data JDBC can lose a repository just by adding it.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class SkippedRepositoryFailureAnalyzer extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> {
    private static final String TABLE = "org.springframework.data.relational.core.mapping.Table";

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, NoSuchBeanDefinitionException cause) {
        ResolvableType missing = cause.getResolvableType();
        Class<?> entity = missing == null ? null : missing.as(Repository.class).resolveGeneric(0);
        if (entity == null
                || cause.getNumberOfBeansFound() > 0
                || !ClassUtils.isPresent(TABLE, entity.getClassLoader())
                || Classes.annotation(entity, TABLE, ".Entity", ".Document", ".RedisHash")
                        .isPresent()) {
            return null;
        }
        return new FailureAnalysis(
                "There is no bean for the repository " + missing + ". rank-cache brings Spring Data Redis, and beside"
                        + " it Spring Data JDBC and R2DBC skip each repository whose entity has no @Table.",
                "Annotate " + entity.getName() + " with @" + TABLE + ".",
                cause);
    }
}
