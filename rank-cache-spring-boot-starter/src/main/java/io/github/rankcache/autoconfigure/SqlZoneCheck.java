package io.github.rankcache.autoconfigure;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.Database;
import jakarta.persistence.Column;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.metamodel.Attribute;
import java.lang.reflect.AnnotatedElement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Hibernate writes an {@code Instant} to MySQL in UTC, and the driver reads it in the JVM's zone. A board would then
 * see each new row hours late, or in the future. Only the user knows how a column was written, so this refuses to
 * guess.
 */
final class SqlZoneCheck {

    private static final Log log = LogFactory.getLog(SqlZoneCheck.class);
    private static final Set<Class<?>> WRITTEN_IN_UTC =
            Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class);

    private SqlZoneCheck() {}

    /** Throws if a board's query names a column that Hibernate writes in another zone than the driver reads it in. */
    static void check(ListableBeanFactory beans, Database database, String property, String query) {
        String words = query.replace("_", "").toLowerCase(Locale.ROOT);
        Optional<Attribute<?, ?>> inUtc = beans.getBeanProvider(EntityManagerFactory.class).stream()
                .flatMap(SqlZoneCheck::writtenInUtc)
                .filter(attribute -> Pattern.compile("\\b" + Pattern.quote(column(attribute)) + "\\b")
                        .matcher(words)
                        .find())
                .findFirst();
        if (inUtc.isPresent() && isReadInAnotherZone(database)) {
            Attribute<?, ?> attribute = inUtc.get();
            throw new InvalidSettingException(
                    "rankcache.sql-zone",
                    "it is not set, and Hibernate writes "
                            + attribute.getDeclaringType().getJavaType().getSimpleName() + "." + attribute.getName()
                            + " in UTC, while " + property + " would read it in another zone.",
                    "Set rankcache.sql-zone=UTC, or to the zone that the query's event_time is really in.");
        }
    }

    private static Stream<Attribute<?, ?>> writtenInUtc(EntityManagerFactory factory) {
        boolean localInstants = "TIMESTAMP"
                .equalsIgnoreCase(
                        String.valueOf(factory.getProperties().get("hibernate.type.preferred_instant_jdbc_type")));
        return factory.getMetamodel().getManagedTypes().stream()
                .<Attribute<?, ?>>flatMap(type -> type.getAttributes().stream())
                .filter(attribute -> WRITTEN_IN_UTC.contains(attribute.getJavaType()))
                .filter(attribute -> !(localInstants && attribute.getJavaType() == Instant.class));
    }

    private static String column(Attribute<?, ?> attribute) {
        Column named = attribute.getJavaMember() instanceof AnnotatedElement member
                ? member.getAnnotation(Column.class)
                : null;
        String name = named == null || named.name().isEmpty() ? attribute.getName() : named.name();
        return name.replaceAll("[_`\"]", "").toLowerCase(Locale.ROOT);
    }

    /** Asks the driver, since its URL may name a zone. London is UTC in winter alone. */
    private static boolean isReadInAnotherZone(Database database) {
        try {
            return database.dialect().isMySqlFamily()
                    && Stream.of("2020-01-01", "2020-07-01")
                            .anyMatch(day -> !Timestamp.from(Instant.parse(day + "T00:00:00Z"))
                                    .equals(new JdbcTemplate(database.dataSource())
                                            .queryForObject(
                                                    "select cast('" + day + "' as datetime)", Timestamp.class)));
        } catch (DataAccessException e) {
            log.debug("Could not find out in which zone time stamps are read", e);
            return false;
        }
    }
}
