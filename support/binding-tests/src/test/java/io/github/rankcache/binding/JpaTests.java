package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.rankcache.cache.CacheValueHandler;
import io.github.rankcache.cache.PreloadRegistry;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.AttributeOverride;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.EnumeratedValue;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PersistenceConfiguration;
import java.time.Duration;
import java.time.Period;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import lombok.AllArgsConstructor;
import lombok.Getter;
import lombok.Setter;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.type.YesNoConverter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class JpaTests extends BindingTestBase {
    private static EntityManagerFactory hibernate;

    @MappedSuperclass
    @Getter
    static class Identified {
        @Id
        private Long id = 1L;
    }

    @AllArgsConstructor
    enum Size {
        SMALL(1),
        LARGE(2);

        @EnumeratedValue
        private final int code;
    }

    enum Colour {
        RED,
        GREEN
    }

    public static class ColourConverter implements AttributeConverter<Colour, Integer> {
        @Override
        public Integer convertToDatabaseColumn(Colour colour) {
            return colour == null ? null : 1 + colour.ordinal();
        }

        @Override
        public Colour convertToEntityAttribute(Integer code) {
            return code == null ? null : Colour.values()[code - 1];
        }
    }

    public static class CommaConverter implements AttributeConverter<List<String>, String> {
        @Override
        public String convertToDatabaseColumn(List<String> words) {
            return String.join(",", words);
        }

        @Override
        public List<String> convertToEntityAttribute(String text) {
            return List.of(text.split(","));
        }
    }

    @Embeddable
    static class Address {
        private String city;

        @Column(name = "zip")
        private String postCode;
    }

    /** Field access, as JPA allows: there is no getter or setter. */
    @Entity(name = "Shop")
    static class Shop extends Identified {
        @Column(name = "name")
        private String title;

        @Column(name = "title")
        private String headline;

        private Size size;

        @Convert(converter = ColourConverter.class)
        private Colour colour;

        @Convert(converter = CommaConverter.class)
        private List<String> words;

        @Convert(converter = YesNoConverter.class)
        private boolean open;

        private Address address;

        @Embedded
        @AttributeOverride(name = "city", column = @Column(name = "depot_city"))
        @AttributeOverride(name = "postCode", column = @Column(name = "depot_zip"))
        private Address depot;
    }

    /** Its code is for the web API, and in another order than its constants. */
    @AllArgsConstructor
    enum Fee {
        FREE(1),
        PAID(0);

        @JsonValue
        private final int code;
    }

    @MappedSuperclass
    static class Timed extends Identified {
        private Duration duration;
    }

    @Entity(name = "Course")
    static class Course extends Timed {
        @Enumerated
        private Fee entrance;

        @Enumerated(EnumType.STRING)
        private Fee exam;
    }

    @Entity(name = "Owner")
    @Getter
    static class Owner extends Identified {
        private String name = "Ann";

        @OneToMany(mappedBy = "owner")
        @JsonIgnoreProperties("owner")
        private final List<Pet> pets = new ArrayList<>();
    }

    @Entity(name = "Pet")
    @Getter
    @Setter
    static class Pet {
        @Id
        private Long id;

        @ManyToOne(fetch = FetchType.LAZY)
        private Owner owner;
    }

    @BeforeAll
    static void startHibernate() {
        hibernate = new PersistenceConfiguration("binding")
                .managedClass(Shop.class)
                .managedClass(Course.class)
                .managedClass(Owner.class)
                .managedClass(Pet.class)
                .property("jakarta.persistence.nonJtaDataSource", DATABASE.dataSource())
                .property("hibernate.hbm2ddl.auto", "create-only")
                .createEntityManagerFactory();
        DATABASE.jdbc()
                .execute(
                        "insert into owner (id, name) values (1, 'Bo'); insert into pet (id, owner_id) values (1, 1), (2, 1)");
    }

    @AfterAll
    static void stopHibernate() {
        hibernate.close();
    }

    @Test
    void rowBindsAsHibernateBindsIt() {
        String columns = "name, title, size, colour, words, open, city, zip, depot_city, depot_zip";
        DATABASE.jdbc()
                .execute("insert into shop (id, " + columns
                        + ") values (1, 'Tea', 'Fine tea', 1, 1, '[a,b]', 'Y', 'York', 'Y1', 'Hull', 'H1')");

        try (EntityManager entities = hibernate.createEntityManager()) {
            assertThat(selected(columns + " from shop", Shop.class))
                    .hasNoNullFieldsOrProperties()
                    .usingRecursiveComparison()
                    .isEqualTo(entities.find(Shop.class, 1L));
        }
        assertThat(log.warnings()).isEmpty();
    }

    @Test
    void durationsAndEnumsBindAsHibernateStoredThem() {
        Course course = new Course();
        ((Timed) course).duration = Duration.ofMinutes(5).plusNanos(7);
        course.entrance = Fee.PAID;
        course.exam = Fee.PAID;
        hibernate.runInTransaction(entities -> entities.persist(course));

        assertThat(selected("duration, entrance, exam from course", Course.class))
                .usingRecursiveComparison()
                .isEqualTo(course);
        assertThat(log.warnings()).isEmpty();
    }

    static class Term {
        private Calendar starts;
        private Period lasts;
    }

    @Test
    void timeFieldsWithNoAccessorsAreFilled() {
        Term term = selected("date '2024-03-01' starts, 'P3M' lasts", Term.class);

        assertThat(term.starts.get(Calendar.YEAR)).isEqualTo(2024);
        assertThat(term.lasts).isEqualTo(Period.ofMonths(3));
    }

    @Test
    void associationIsRefusedForAQuery() {
        assertRefused(Pet.class, "Pet.", "@ManyToOne", "handler");
        assertRefused(Owner.class, "Owner.pets", "@OneToMany");
    }

    @Entity
    static class Visit extends Identified {
        @ManyToOne
        @JsonIgnore
        private Pet pet;

        private Colour colour;
    }

    @Test
    void ignoredAssociationIsLeftAloneAndAnEntitysEnumIsByOrdinal() {
        assertThat(selected("1 colour", Visit.class))
                .extracting("pet", "colour")
                .containsExactly(null, Colour.GREEN);
    }

    @Test
    void valueHandlerLeavesNoMappingUnapplied() {
        CacheValueHandler unchanged = row -> row;
        try (var application = start(
                Map.of(
                        "rankcache.caches.row.query", "select 1 id, 7 duration, 1 colour",
                        "rankcache.caches.row.value-handler", "other"),
                unchanged)) {
            PreloadRegistry caches = application.getBean(PreloadRegistry.class);

            assertThat(caches.cache("row", Timed.class).get(1).orElseThrow().duration)
                    .hasNanos(7);
            assertThat(caches.cache("row", Visit.class).get(1).orElseThrow().colour)
                    .isEqualTo(Colour.GREEN);
            assertThatThrownBy(() -> caches.cache("row", Shop.class)).hasMessageContainingAll("Shop.", "value-handler");
            assertThatThrownBy(() -> caches.cache("row", Course.class))
                    .hasMessageContainingAll("Course.entrance", "value-handler");
        }
    }

    @Test
    void converterIsNeverPassedOver() {
        assertUnreadable("'GREEN' colour", Shop.class, "GREEN");
    }

    @Test
    void converterThatFailsIsNamed() {
        assertThatThrownBy(() -> selected("0 colour", Shop.class)).hasMessageContaining("ColourConverter refused");
    }

    public static class InjectedConverter extends CommaConverter {
        @Autowired
        Object cipher;
    }

    @Test
    void converterThatNeedsTheContainerIsRefusedWhenTheHandleIsTaken() {
        record Locked(
                @Convert(converter = InjectedConverter.class)
                List<String> words) {}

        assertRefused(Locked.class, "Locked.words", "InjectedConverter");
    }

    @Test
    void finalCollectionWithOnlyAGetterIsFilled() {
        try (EntityManager entities = hibernate.createEntityManager()) {
            assertThat(handled(entities.find(Owner.class, 1L), Owner.class).getPets())
                    .extracting(Pet::getId)
                    .containsExactly(1L, 2L);
        }
    }

    @Test
    void nothingOfALazyProxyIsStored() {
        try (EntityManager entities = hibernate.createEntityManager()) {
            Pet pet = entities.getReference(Pet.class, 1L);
            assertThat(List.of(pet, pet.getOwner())).allMatch(HibernateProxy.class::isInstance);

            assertThat(handled(pet, Pet.class).getOwner().getName()).isEqualTo("Bo");
            assertThat(stored())
                    .isEqualTo("{\"id\":1,\"owner\":{\"id\":1,\"name\":\"Bo\",\"pets\":[{\"id\":1},{\"id\":2}]}}");
        }
    }

    @Getter
    static class Team extends Identified {
        private final List<Player> players = new ArrayList<>();
    }

    record Player(Team team) {}

    @Test
    void entitiesThatReferToEachOtherStopStartUpAtOnce() {
        Team team = new Team();
        team.getPlayers().add(new Player(team));
        Rows rows = new Rows();
        Map<String, String> cache = Map.of("rankcache.caches.team.handler", "rows", "rankcache.startup-timeout", "20s");

        for (Object row : List.of(team, Map.of("id", 1, "team", team))) {
            rows.row = row;
            assertThatThrownBy(() -> start(cache, rows).close())
                    .hasStackTraceContaining("rankcache.caches.team.handler")
                    .hasStackTraceContaining("@JsonIgnore")
                    .rootCause()
                    .hasMessageMatching("(?s).*: (Team.players -> Player.team|Player.team -> Team.players)\\..*");
        }
    }
}
