package io.github.rankcache.repositories;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import java.util.HashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.annotation.Id;
import org.springframework.data.relational.core.mapping.Table;
import org.springframework.data.repository.CrudRepository;

/**
 * Beside Spring Data Redis, which the starter brings, Spring Data JDBC takes only entities that have {@code @Table}.
 */
@ExtendWith(OutputCaptureExtension.class)
class SkippedRepositoryTests {
    static {
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    record Pet(@Id Long id) {}

    @Table
    record Vet(@Id Long id) {}

    @EnableAutoConfiguration
    static class NeedsPets {
        NeedsPets(Pets pets) {}
    }

    @EnableAutoConfiguration
    static class NeedsVets {
        NeedsVets(Vets vets) {}
    }

    private static SpringApplicationBuilder application(Class<?> source, Database database) {
        return new SpringApplicationBuilder(source)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties(new HashMap<String, Object>(database.properties()));
    }

    @Test
    void startUpNamesTheEntityThatLacksTheAnnotation(CapturedOutput output) {
        try (Database database = TestDatabase.H2.create()) {
            assertThatThrownBy(() -> application(NeedsPets.class, database).run())
                    .hasMessageContaining("Pets");
            assertThat(output).contains("FAILED TO START", "Annotate " + Pet.class.getName(), "@Table");

            try (var application = application(NeedsVets.class, database).run()) {
                assertThat(application.getBeansOfType(Vets.class)).hasSize(1);
            }
        }
    }
}

interface Pets extends CrudRepository<SkippedRepositoryTests.Pet, Long> {}

interface Vets extends CrudRepository<SkippedRepositoryTests.Vet, Long> {}
