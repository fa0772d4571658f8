package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import lombok.AccessLevel;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Data;
import lombok.EqualsAndHashCode;
import lombok.NoArgsConstructor;
import lombok.NonNull;
import lombok.RequiredArgsConstructor;
import lombok.Singular;
import lombok.Value;
import lombok.experimental.Accessors;
import lombok.experimental.SuperBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LombokTests extends BindingTestBase {

    @Data
    static class Flags {
        private long id;
        private boolean isTop;
        private Boolean isHot;
        private boolean deleted;
        private String uName;
    }

    @Test
    void flagsAreFoundWithAndWithoutTheirPrefix() {
        Flags flags = selected("true is_top, 1 is_hot, 'Y' is_deleted, 'ann' u_name", Flags.class);

        assertThat(flags).hasToString("LombokTests.Flags(id=1, isTop=true, isHot=true, deleted=true, uName=ann)");
        assertThat(handled(flags, Flags.class)).isEqualTo(flags);
        assertThat(stored()).contains("\"top\":true", "\"isHot\":true");
    }

    @Test
    void columnWithThePropertysOwnNameWinsInAnyOrder() {
        assertThat(selected("false deleted, true is_deleted", Flags.class).isDeleted())
                .isFalse();
        assertThat(selected("true is_deleted, false deleted", Flags.class).isDeleted())
                .isFalse();
    }

    @Data
    @Builder
    static class Built {
        private long id;
        private String title;
        private boolean isTop;
        private final List<String> tags = new ArrayList<>();
    }

    @Value
    @Builder
    static class Immutable {
        long id;

        @NonNull
        String title;

        boolean isTop;

        @Singular
        List<String> tags;
    }

    @Data
    @RequiredArgsConstructor(access = AccessLevel.PRIVATE)
    static class PartlyFinal {
        private final long id;
        private final String title;
        private boolean isTop;
    }

    @Data
    @SuperBuilder
    @NoArgsConstructor
    static class Base {
        private long id;
    }

    @Data
    @SuperBuilder
    @NoArgsConstructor(force = true)
    @EqualsAndHashCode(callSuper = true)
    static class Derived extends Base {
        private String title;
        private final boolean isTop;
    }

    @Data
    @Accessors(chain = true)
    static class Chained {
        private long id;
        private String title;
        private boolean isTop;
    }

    @Data
    @NoArgsConstructor
    @AllArgsConstructor
    static class Both {
        private long id;
        private String title;
        private boolean isTop;
    }

    static Stream<Object> shapes() {
        Built built = Built.builder().id(1).title("tea").isTop(true).build();
        built.getTags().add("a");
        return Stream.of(
                built,
                Immutable.builder().id(1).title("tea").isTop(true).tag("a").build(),
                partlyFinal(),
                Derived.builder().id(1).title("tea").isTop(true).build(),
                new Chained().setId(1).setTitle("tea").setTop(true),
                new Both(1, "tea", true));
    }

    private static PartlyFinal partlyFinal() {
        PartlyFinal value = new PartlyFinal(1, "tea");
        value.setTop(true);
        return value;
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void everyShapeBindsFromAQueryAndFromAHandler(Object expected) {
        assertThat(selected("'tea' title, true is_top, json '[\"a\"]' tags", expected.getClass()))
                .isEqualTo(expected);
        assertThat(handled(expected, expected.getClass())).isEqualTo(expected);
        assertThat(log.warnings()).isEmpty();
    }

    @Data
    @Accessors(fluent = true)
    static class Fluent {
        private long id;
        private String title;
    }

    @Test
    void fluentAccessorsBind() {
        assertThat(selected("'tea' title", Fluent.class))
                .isEqualTo(new Fluent().id(1).title("tea"));
    }

    @Data
    @SuperBuilder
    static class OnlyBuilt {
        @Builder.Default
        private String title = "untitled";
    }

    @Test
    void classThatOnlyItsBuilderCanCreateIsRefused() {
        assertRefused(OnlyBuilt.class, "OnlyBuilt", "@NoArgsConstructor");
    }

    @Test
    void classCompiledWithoutParameterNamesIsRefused(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Person.java"), """
                @lombok.Value
                public class Person {
                    String first;
                    String last;

                    Person(String last, String first) {
                        this.first = first;
                        this.last = last;
                    }
                }
                """);
        String lombok = Path.of(Data.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-cp", lombok, "-processorpath", lombok, source.toString()))
                .isZero();

        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            assertRefused(loader.loadClass("Person"), "Person", "-parameters");
        }
    }
}
