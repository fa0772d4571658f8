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
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Hibernate writes an {@code Instant} to MySQL in UTC, and JDBC reads it in the JVM's zone. */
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
        "'', false, false",
        "spring.jpa.properties.hibernate.jdbc.time_zone=Asia/Shanghai, false, false",
        "connectionTimeZone=UTC, true, false",
        "rankcache.sql-zone=UTC, true, true",
        "-Duser.timezone=UTC, true, true",
        "spring.jpa.properties.hibernate.type.preferred_instant_jdbc_type=TIMESTAMP, true, true"
    })
    void timeIsReadAsHibernateWroteItOrRefused(String line, boolean boardAgrees, boolean cacheAgrees) throws Exception {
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
            if (line.startsWith("rankcache.") || line.startsWith("spring.")) {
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
                PreloadRegistry caches = application.getBean(PreloadRegistry.class);
                record Local(LocalDateTime created) {}
                assertThat(caches.cache("event", Local.class).get(1)).isPresent();
                if (cacheAgrees) {
                    assertThat(caches.cache("event", Event.class).get(1).orElseThrow().created)
                            .isEqualTo(event.created);
                } else {
                    assertThatThrownBy(() -> caches.cache("event", Event.class))
                            .hasMessageContainingAll("Event.created", "rankcache.sql-zone=UTC");
                }
            }
        }
    }

    @Test
    void aColumnOfTheSameNameInAnotherTableIsNotTakenForHibernates() {
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
        try (Database database = TestDatabase.MYSQL.create();
                EntityManagerFactory hibernate = new PersistenceConfiguration("others")
                        .managedClass(Event.class)
                        .property("jakarta.persistence.nonJtaDataSource", database.dataSource())
                        .createEntityManagerFactory()) {
            database.jdbc().execute("create table visit (id int, created datetime)");
            database.jdbc()
                    .update(
                            "insert into visit values (1, ?)",
                            LocalDateTime.now(ZoneId.systemDefault()).minusMinutes(10));
            Map<String, String> properties = new HashMap<>(database.properties());
            properties.put("rankcache.boards.recent.windows", "2h");
            properties.put("rankcache.boards.recent.query", "select id, created as event_time from visit");
            try (ConfigurableApplicationContext application = BindingTestBase.start(properties, hibernate)) {
                assertThat(application
                                .getBean(RankService.class)
                                .board("recent")
                                .top(1))
                        .hasSize(1);
            }
        }
    }

    @Test
    void zoneOfTheDriverIsNotPassedOver() {
        record Row(Date created) {}
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
        try (Database database = TestDatabase.MYSQL.create()) {
            Map<String, String> properties = new HashMap<>(database.properties());
            properties.put("spring.datasource.url", database.url() + "&connectionTimeZone=UTC");
            properties.put("rankcache.caches.row.query", "select 1 id, cast('2024-03-01' as datetime) created");
            try (ConfigurableApplicationContext application = BindingTestBase.start(properties)) {
                assertThatThrownBy(
                                () -> application.getBean(PreloadRegistry.class).cache("row", Row.class))
                        .hasMessageContainingAll("Row.created", "rankcache.sql-zone");
            }
            properties.put("rankcache.sql-zone", "UTC");
            try (ConfigurableApplicationContext application = BindingTestBase.start(properties)) {
                assertThat(application
                                .getBean(PreloadRegistry.class)
                                .cache("row", Row.class)
                                .get(1))
                        .contains(new Row(Date.from(Instant.parse("2024-03-01T00:00:00Z"))));
            }
        }
    }

    @Entity(name = "meeting")
    static class Meeting {
        @Id
        long id = 1;

        LocalDateTime starts = LocalDateTime.parse("2024-03-01T08:09:10");
        LocalTime opens = LocalTime.parse("07:30");
        LocalDate held = LocalDate.parse("2024-03-01");
        Date booked = new Date(1709258400000L);
    }

    @Test
    void entityIsReadInHibernatesJdbcZone() {
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
        try (Database database = TestDatabase.MYSQL.create();
                EntityManagerFactory hibernate = new PersistenceConfiguration("meetings")
                        .managedClass(Meeting.class)
                        .property(
                                "jakarta.persistence.nonJtaDataSource",
                                new DriverManagerDataSource(database.url(), database.user(), database.password()))
                        .property("hibernate.hbm2ddl.auto", "create-only")
                        .property("hibernate.jdbc.time_zone", "UTC")
                        .createEntityManagerFactory()) {
            hibernate.runInTransaction(entities -> entities.persist(new Meeting()));
            Map<String, String> properties = new HashMap<>(database.properties());
            properties.put("spring.jpa.properties.hibernate.jdbc.time_zone", "UTC");
            properties.put("rankcache.caches.meeting.query", "select * from meeting");

            try (ConfigurableApplicationContext application = BindingTestBase.start(properties, hibernate)) {
                assertThat(application
                                .getBean(PreloadRegistry.class)
                                .cache("meeting", Meeting.class)
                                .get(1)
                                .orElseThrow())
                        .usingRecursiveComparison()
                        .isEqualTo(new Meeting());
            }
        }
    }
}
