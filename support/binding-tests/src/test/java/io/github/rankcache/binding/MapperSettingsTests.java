package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.cache.PreloadRegistry;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Convert;
import jakarta.persistence.Converter;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceConfiguration;
import java.util.Map;
import org.apache.ibatis.annotations.Result;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.defaults.DefaultSqlSessionFactory;
import org.apache.ibatis.type.LongTypeHandler;
import org.apache.ibatis.type.StringTypeHandler;
import org.junit.jupiter.api.Test;

/** Conversions that a mapper's settings add, and that the class itself does not show. */
class MapperSettingsTests extends BindingTestBase {
    private static final Map<String, String> CACHE =
            Map.of("rankcache.caches.row.query", "select 1 id, 'ann' name, 3 score");

    @Converter(autoApply = true)
    public static class Exclaiming implements AttributeConverter<String, String> {
        @Override
        public String convertToDatabaseColumn(String text) {
            return text.replace("!", "");
        }

        @Override
        public String convertToEntityAttribute(String text) {
            return text + "!";
        }
    }

    @Entity
    static class Silent {
        @Id
        long id;

        String name;
    }

    @Entity
    static class Declared {
        @Id
        long id;

        @Convert(converter = Exclaiming.class)
        String name;

        Thread.State state;
    }

    record Unmapped(String name, Long score) {}

    private static EntityManagerFactory hibernate() {
        return new PersistenceConfiguration("converters")
                .managedClass(Exclaiming.class)
                .managedClass(Silent.class)
                .managedClass(Declared.class)
                .property("jakarta.persistence.nonJtaDataSource", DATABASE.dataSource())
                .createEntityManagerFactory();
    }

    @Test
    void converterThatAppliesByItselfMustBeNamed() {
        try (EntityManagerFactory hibernate = hibernate();
                var application = start(CACHE, hibernate)) {
            PreloadRegistry caches = application.getBean(PreloadRegistry.class);

            assertThatThrownBy(() -> caches.cache("row", Silent.class))
                    .hasMessageContainingAll("Silent.name", "@Convert(converter = Exclaiming.class)");
            assertThat(caches.cache("row", Declared.class).get(1).orElseThrow().name)
                    .isEqualTo("ann!");
            assertThat(caches.cache("row", Unmapped.class).get(1)).contains(new Unmapped("ann", 3L));
        }
    }

    static class Reader {
        Reader(PreloadRegistry caches) {
            caches.cache("row", Silent.class);
        }
    }

    @Test
    void handleThatAConstructorTookStopsStartUp() {
        try (EntityManagerFactory hibernate = hibernate()) {
            assertThatThrownBy(() -> application(CACHE, hibernate)
                            .sources(Reader.class)
                            .run()
                            .close())
                    .hasStackTraceContaining("Silent.name");
        }
    }

    public static class Decrypting extends StringTypeHandler {}

    public static class Scaling extends LongTypeHandler {}

    static class ByType {
        Long score;
    }

    static class ByResultMap {
        String name;
    }

    static class Plain {
        String name;
        Thread.State state;
    }

    interface Mapper {
        @Select("select 1")
        ByType byType();

        @Select("select 1")
        @Result(property = "name", column = "name", typeHandler = Decrypting.class)
        ByResultMap byResultMap();

        @Select("select 1")
        Plain plain();
    }

    @Test
    void typeHandlerInTheSettingsIsRefusedForTheClassesThatItFills() {
        Configuration settings = new Configuration();
        settings.getTypeHandlerRegistry().register(Long.class, new Scaling());
        settings.addMapper(Mapper.class);
        try (var application = start(CACHE, new DefaultSqlSessionFactory(settings))) {
            PreloadRegistry caches = application.getBean(PreloadRegistry.class);

            assertThatThrownBy(() -> caches.cache("row", ByType.class))
                    .hasMessageContainingAll("ByType.score", "Scaling");
            assertThatThrownBy(() -> caches.cache("row", ByResultMap.class))
                    .hasMessageContainingAll("ByResultMap.name", "Decrypting");
            assertThat(caches.cache("row", Plain.class).get(1).orElseThrow().name)
                    .isEqualTo("ann");
            assertThat(caches.cache("row", Unmapped.class).get(1)).contains(new Unmapped("ann", 3L));
        }
    }
}
