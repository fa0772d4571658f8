package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceConfiguration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Hibernate writes an {@code Instant} to MySQL in UTC, and JDBC reads it in the JVM's zone. The manual has four cures.
 */
@Tag("full")
class HibernateInstantTests {
    private final TimeZone jvmZone = TimeZone.getDefault();

    @Entity(name = "event")
    static class Event {
        @Id
        long id = 1;

        Instant created;
    }

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(jvmZone);
    }

    @ParameterizedTest
    @CsvSource({
        "'', false, -8",
        "rankcache.sql-zone=UTC, true, -8",
        "-Duser.timezone=UTC, true, 0",
        "spring.jpa.properties.hibernate.type.preferred_instant_jdbc_type=TIMESTAMP, true, 0",
        "connectionTimeZone=UTC, true, -8"
    })
    void lineFromTheManualMakesThemAgree(String line, boolean boardAgrees, int cacheIsOffByHours) throws Exception {
        assertThat(Files.readString(Path.of("../../docs/classes-and-columns.md")))
                .contains(line);
        String[] setting = line.split("=");
        TimeZone.setDefault(TimeZone.getTimeZone(line.startsWith("-Duser.timezone") ? setting[1] : "Asia/Shanghai"));
        Event event = new Event();
        event.created = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(600);

        try (Database database = TestDatabase.MYSQL.create()) {
            String url = database.url() + (line.startsWith("connection") ? "&" + line : "");
            PersistenceConfiguration jpa = new PersistenceConfiguration("instants")
                    .managedClass(Event.class)
                    .property(
                            "jakarta.persistence.nonJtaDataSource",
                            new DriverManagerDataSource(url, database.user(), database.password()))
                    .property("hibernate.hbm2ddl.auto", "create-only");
            if (line.startsWith("spring.jpa.properties.")) {
                jpa.property(setting[0].replace("spring.jpa.properties.", ""), setting[1]);
            }
            EntityManagerFactory hibernate = jpa.createEntityManagerFactory();
            hibernate.runInTransaction(entities -> entities.persist(event));

            Map<String, String> properties = new HashMap<>(database.properties());
            properties.put("spring.datasource.url", url);
            properties.put("rankcache.caches.event.query", "select * from event");
            properties.put("rankcache.boards.recent.windows", "2h");
            properties.put(
                    "rankcache.boards.recent.query",
                    "select id, created as event_time from event where created >= :since and created < :until");
            if (line.startsWith("rankcache.")) {
                properties.put(setting[0], setting[1]);
            }
            if (!boardAgrees) {
                try (hibernate) {
                    assertThatThrownBy(() -> BindingTestBase.start(properties, hibernate))
                            .hasStackTraceContaining("Hibernate writes Event.created in UTC");
                }
                return;
            }
            try (hibernate;
                    ConfigurableApplicationContext application = BindingTestBase.start(properties, hibernate)) {
                assertThat(application
                                .getBean(RankService.class)
                                .board("recent")
                                .window("2h")
                                .top(1))
                        .hasSize(1);
                assertThat(application
                                .getBean(PreloadRegistry.class)
                                .cache("event", Event.class)
                                .get(1)
                                .orElseThrow()
                                .created)
                        .isEqualTo(event.created.plus(cacheIsOffByHours, ChronoUnit.HOURS));
            }
        }
    }
}
