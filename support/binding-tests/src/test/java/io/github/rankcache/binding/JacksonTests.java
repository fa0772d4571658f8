package io.github.rankcache.binding;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadRegistry;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import lombok.Data;
import lombok.Getter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.node.JsonNodeFactory;

/** The annotations that both Jackson generations share, those of Jackson 3, and plain classes. */
class JacksonTests extends BindingTestBase {
    private final TimeZone jvmZone = TimeZone.getDefault();

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(jvmZone);
    }

    record Formatted(
            long id,
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss") LocalDateTime local,
            @JsonFormat(pattern = "dd/MM/yyyy") LocalDate born,

            @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss", timezone = "GMT+8")
            Date spaced,

            @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm:ss") Date likeIso,

            @JsonFormat(pattern = "yyyy-MM-dd", timezone = JsonFormat.DEFAULT_TIMEZONE)
            Date dated,

            @JsonFormat(pattern = "HH:mm") LocalTime opens,
            @JsonFormat(shape = JsonFormat.Shape.ARRAY) LocalDate parts,
            @JsonFormat(shape = JsonFormat.Shape.NUMBER) Date epoch) {}

    @ParameterizedTest
    @ValueSource(strings = {"Asia/Shanghai", "America/Los_Angeles"})
    void formatsDoNotApplyToColumnsAndRoundTripFromAHandler(String zone) {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        LocalDateTime time = LocalDateTime.parse("2024-03-01T08:09:10");
        LocalDate day = time.toLocalDate();
        Date date = Date.from(time.atZone(ZoneId.of(zone)).toInstant());
        Date midnight = Date.from(day.atStartOfDay(ZoneId.of(zone)).toInstant());
        Date utcMidnight = Date.from(day.atStartOfDay(ZoneOffset.UTC).toInstant());

        assertThat(selected(
                        "t local, d born, t spaced, t like_iso, d dated, time '08:09:00' opens, d parts, t epoch"
                                + " from (select timestamp '2024-03-01 08:09:10' t, date '2024-03-01' d)",
                        Formatted.class))
                .isEqualTo(new Formatted(1, time, day, date, date, midnight, LocalTime.of(8, 9), day, date));

        Formatted row = new Formatted(1, time, day, date, date, utcMidnight, LocalTime.of(8, 9), day, date);
        assertThat(handled(row, Formatted.class)).isEqualTo(row);
        assertThat(stored()).contains("\"local\":\"2024-03-01T08:09:10\",\"born\":\"2024-03-01\"");
        assertThat(handled(
                        Map.of("id", 1, "local", time, "born", day, "spaced", Timestamp.valueOf(time)),
                        Formatted.class))
                .isEqualTo(new Formatted(1, time, day, date, null, null, null, null, null));
    }

    @Test
    void textThatIsNoDateIsRefusedAndInfinityIsNot() {
        record Times(Date day, LocalDateTime until) {}

        assertThatThrownBy(() -> selected("'2024-02-30' \"day\"", Times.class)).isInstanceOf(RankCacheException.class);
        assertThat(selected("'2024-03-01 08:09' until", Times.class).until()).isEqualTo("2024-03-01T08:09");
        assertThat(handled(Map.of("id", 1, "until", LocalDateTime.MAX), Times.class)
                        .until())
                .isEqualTo(LocalDateTime.MAX);
    }

    @Data
    static class Renamed {
        private long id;

        @JsonProperty("heading")
        private String title;

        @JsonAlias("nick_name")
        private String alias;

        @JsonIgnore
        private String password;

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        private String role;
    }

    @Test
    void renamedPropertiesBindByEitherNameAndIgnoredOnesByNone() {
        for (String title : List.of("heading", "title")) {
            assertThat(selected("'tea' " + title + ", 'n' nickname, 'secret' password, 'admin' role", Renamed.class))
                    .hasToString("JacksonTests.Renamed(id=1, title=tea, alias=n, password=null, role=null)");
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Dog.class, name = "dog"))
    interface Animal {}

    record Dog(long id, String petName, boolean trained) implements Animal {}

    record Kennel(long id, Animal resident) {}

    @Test
    void subclassesBindByTheirTypeId() {
        Dog dog = new Dog(1, "Rex", true);

        assertThat(selected("'dog' kind, 'Rex' pet_name, 1 trained", Animal.class))
                .isEqualTo(dog);
        assertThat(selected(
                        "'{\"kind\":\"dog\",\"id\":1,\"pet_name\":\"Rex\",\"trained\":true}' resident", Kennel.class))
                .isEqualTo(new Kennel(1, dog));
        assertThat(handled(new Kennel(1, dog), Kennel.class)).isEqualTo(new Kennel(1, dog));
        assertThat(log.warnings()).isEmpty();
    }

    @Data
    static class Audit {
        private String createdBy;
    }

    @Data
    static class Flattened {
        private long id;

        @JsonUnwrapped
        private Audit audit;

        @JsonAnySetter
        @Getter(onMethod_ = @JsonAnyGetter)
        private Map<String, String> rest = new HashMap<>();
    }

    @Test
    void unwrappedAndLeftOverFieldsBind() {
        assertThat(selected("'ann' created_by, 'x' other_one", Flattened.class))
                .extracting("audit.createdBy", "rest.other_one")
                .containsExactly("ann", "x");
    }

    record Point(int x, int y) {}

    static class PointReader extends ValueDeserializer<Point> {
        @Override
        public Point deserialize(JsonParser json, DeserializationContext context) {
            int[] pair = context.readValue(json, int[].class);
            return new Point(pair[0], pair[1]);
        }
    }

    enum Rating {
        GOOD(10),
        BAD(0);

        @JsonValue
        final int score;

        Rating(int score) {
            this.score = score;
        }
    }

    enum Parsed {
        ONE,
        TWO;

        @JsonCreator
        static Parsed of(int code) {
            return values()[code - 1];
        }
    }

    record Mixed(
            @JsonDeserialize(using = PointReader.class) Point custom,
            Optional<Point> optional,
            String jsonAsText,
            JsonNode tree,
            Rating rating,
            Parsed parsed,
            int whole,
            List<String> blank) {}

    @Test
    void hashAndJsonAgreeOnNestedAndConvertedValues() {
        assertThat(selected(
                        "json '[1,2]' custom, json '{\"x\":3,\"y\":4}' optional, json '{\"a\":[1.50]}' json_as_text,"
                                + " json '{}' tree, 0 rating, 1 parsed, 12.00 whole, '' blank",
                        Mixed.class))
                .isEqualTo(new Mixed(
                        new Point(1, 2),
                        Optional.of(new Point(3, 4)),
                        "{\"a\":[1.50]}",
                        JsonNodeFactory.instance.objectNode(),
                        Rating.BAD,
                        Parsed.ONE,
                        12,
                        null));
    }

    @Getter
    static class WithCollaborators {
        private final Object lock = new Object();
        private final Runnable listener = () -> {};
        private final Thread worker = Thread.currentThread();
        private transient String cached;
        private String title;
    }

    @Test
    void fieldsThatHoldNoDataAreLeftAlone() {
        WithCollaborators read = CACHES.cache("query-json", WithCollaborators.class)
                .get(withRow("'tea' title, 'x' listener, 'x' worker, 'x' cached"))
                .orElseThrow();

        assertThat(read).extracting("title", "cached", "worker").containsExactly("tea", null, Thread.currentThread());
        assertThat(log.warnings()).isEmpty();
    }

    private static int withRow(String columns) {
        selected(columns, Point.class);
        return 1;
    }

    interface Projection {
        String getTitle();
    }

    class Inner {
        public String title;
    }

    static class Unusable {
        String title;

        private Unusable(int seed, boolean fresh) {}
    }

    static class Ambiguous {
        public void setTitle(List<String> title) {}

        public void setTitle(Set<String> title) {}
    }

    record Holder(Nested nested) {}

    abstract static class Nested {}

    static Stream<Arguments> unbindable() {
        return Stream.of(
                Arguments.of(Projection.class, "Projection: it is abstract"),
                Arguments.of(Inner.class, "Inner: it is an inner class"),
                Arguments.of(Unusable.class, "Unusable: it has no constructor"),
                Arguments.of(Ambiguous.class, "Conflicting setter"));
    }

    @ParameterizedTest
    @MethodSource("unbindable")
    void classThatCannotBeBoundIsRefusedWhenItsHandleIsTaken(Class<?> type, String why) {
        assertRefused(type, why);
    }

    @Test
    void abstractPropertyIsAnErrorOnlyIfTheRowHasIt() {
        assertThat(selected("'tea' title", Holder.class)).isEqualTo(new Holder(null));
        assertUnreadable("json '{}' nested", Holder.class, "Nested");
    }

    @Test
    @Tag("full")
    void closedApplicationsClassesCanBeUnloaded(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Row.java"),
                "public class Row { public long id = 1; public Kind kind = Kind.A; public enum Kind { A } }");
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        WeakReference<ClassLoader> loader = cacheAndClose(folder);

        eventually().until(() -> {
            System.gc();
            return loader.get() == null;
        });
    }

    private static WeakReference<ClassLoader> cacheAndClose(Path folder) throws Exception {
        Rows rows = new Rows();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            Class<?> type = loader.loadClass("Row");
            rows.row = type.getConstructor().newInstance();
            try (ConfigurableApplicationContext application =
                    start(Map.of("rankcache.caches.row.handler", "rows"), rows)) {
                assertThat(application
                                .getBean(PreloadRegistry.class)
                                .cache("row", type)
                                .get(1))
                        .isPresent();
            }
            rows.row = null;
            return new WeakReference<>(loader);
        }
    }
}
