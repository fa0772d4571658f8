package io.github.rankcache.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Brings rank-cache's real services, and a {@link RankCacheTester}, into a slice such as {@code @WebMvcTest} or
 * {@code @DataJpaTest}.
 *
 * <p>In a slice with no {@code DataSource}, the settings that need SQL are left out. A board then has what {@code add}
 * and views give it, without rows in its details. A counter counts in Redis alone, and a cache of a query is empty.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration
public @interface AutoConfigureRankCache {}
