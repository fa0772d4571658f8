package io.github.rankcache.autoconfigure.internal;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches unless {@code rankcache.enabled} says no. Spring Boot's own condition would take a typo or a stray space for
 * a no; here it goes on to the binder, which reports it.
 */
public final class OnEnabledCondition extends SpringBootCondition {
    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        String value = Binder.get(context.getEnvironment())
                .bind("rankcache.enabled", String.class)
                .orElseGet(() -> "");
        return value.strip().matches("(?i)false|off|no|0")
                ? ConditionOutcome.noMatch("rankcache.enabled is false")
                : ConditionOutcome.match("rankcache.enabled is not false");
    }
}
