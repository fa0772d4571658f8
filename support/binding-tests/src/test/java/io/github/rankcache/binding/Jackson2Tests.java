package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonPOJOBuilder;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.DateSerializer;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.util.StdConverter;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import lombok.Builder;
import lombok.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;

class Jackson2Tests extends BindingTestBase {

    @Value
    @Builder
    @JsonDeserialize(builder = Built.BuiltBuilder.class)
    static class Built {
        long id;
        boolean isTop;

        @Builder.Default
        String title = "untitled";

        @JsonPOJOBuilder(withPrefix = "")
        static class BuiltBuilder {}
    }

    @Test
    void builderIsUsed() {
        Built built = Built.builder().id(1).isTop(true).build();

        assertThat(selected("true is_top", Built.class)).isEqualTo(built);
        assertThat(handled(built, Built.class)).isEqualTo(built);
    }

    record Settings(long id, JsonNode tree, ObjectNode object) {}

    @Test
    void nodesBindAndAreStoredAsJson() throws Exception {
        ObjectMapper own = new ObjectMapper();
        Settings settings =
                new Settings(1, own.readTree("[1.5,null]"), (ObjectNode) own.readTree("{\"a\":{\"b\":null}}"));

        assertThat(selected("json '[1.5,null]' tree, '{\"a\":{\"b\":null}}' object", Settings.class))
                .isEqualTo(settings);
        assertThat(handled(settings, Settings.class).tree()).isEqualTo(settings.tree());
        assertThat(stored()).startsWith("{\"id\":1,\"tree\":[1.5,null],\"object\":{\"a\":{");
    }

    interface Shape {}

    record Circle(int radius) implements Shape {}

    record Drawing(
            @JsonDeserialize(as = Circle.class) Shape first,
            @JsonDeserialize(contentAs = Circle.class) List<Shape> rest) {}

    @Test
    void concreteTypesAreUsed() {
        assertThat(selected("'{\"radius\":1}' first, '[{\"radius\":2}]' rest", Drawing.class))
                .isEqualTo(new Drawing(new Circle(1), List.of(new Circle(2))));
        assertThat(log.warnings()).isEmpty();
    }

    @JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class)
    record Named(long id, String firstName) {}

    @Test
    void namingStrategyIsFollowed() {
        Named named = new Named(1, "Ann");

        assertThat(selected("'Ann' \"first-name\"", Named.class)).isEqualTo(named);
        assertThat(handled(named, Named.class)).isEqualTo(named);
        assertThat(stored()).isEqualTo("{\"id\":1,\"first-name\":\"Ann\"}");
    }

    static class Upper extends StdConverter<String, String> {
        @Override
        public String convert(String text) {
            return text.toUpperCase(Locale.ROOT);
        }
    }

    @Test
    void deserializerOfTheApplicationsIsRefused() {
        record Custom(
                @JsonDeserialize(converter = Upper.class) String code) {}

        assertRefused(Custom.class, "Custom.code", "@tools.jackson.databind.annotation.JsonDeserialize");
    }

    static class Mask extends JsonSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator json, SerializerProvider provider) throws IOException {
            json.writeString("***");
        }
    }

    static class NewMask extends ValueSerializer<Object> {
        @Override
        public void serialize(Object value, tools.jackson.core.JsonGenerator json, SerializationContext context) {
            json.writeString("***");
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonSerialize(using = Mask.class)
    @interface Sensitive {}

    @JsonSerialize(using = Mask.class)
    record Phone(String digits) {}

    static Stream<Object> masked() {
        record Direct(
                long id, @JsonSerialize(using = Mask.class) String phone) {}
        record Bundled(long id, @Sensitive String phone) {}
        record Elements(
                long id,
                @JsonSerialize(contentUsing = Mask.class) List<String> phones) {}
        record Converted(
                long id,
                @JsonSerialize(converter = Upper.class) String phone) {}
        return Stream.of(
                new Direct(1, "555"),
                new Bundled(1, "555"),
                new Elements(1, List.of("555")),
                new Converted(1, "555"),
                Map.of("id", 1, "phone", new Phone("555")));
    }

    @ParameterizedTest
    @MethodSource("masked")
    void serializerOfTheApplicationsIsNeverSkipped(Object row) {
        assertThatThrownBy(() -> handled(row, Map.class))
                .hasMessageContaining("@tools.jackson.databind.annotation.JsonSerialize");
        assertThat(stored()).isNull();
    }

    static class SelfMasking extends JsonSerializable.Base {
        public String digits = "555";

        @Override
        public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
            json.writeString("***");
        }

        @Override
        public void serializeWithType(JsonGenerator json, SerializerProvider provider, TypeSerializer types)
                throws IOException {
            serialize(json, provider);
        }
    }

    @Test
    void objectThatMasksItselfIsNotStored() {
        assertThatThrownBy(() -> handled(Map.of("id", 1, "phone", new SelfMasking()), Map.class))
                .hasMessageContainingAll("SelfMasking", "Jackson 2");
    }

    @Test
    void skippedSerializerStopsStartUp() {
        Rows rows = new Rows();
        rows.row = masked().findFirst().orElseThrow();

        assertThatThrownBy(() -> start(Map.of("rankcache.caches.user.handler", "rows"), rows)
                        .close())
                .hasStackTraceContaining("rankcache.caches.user.handler")
                .hasStackTraceContaining("Direct#phone");
    }

    record Served(
            long id,
            @JsonSerialize(using = ToStringSerializer.class) long snowflake,
            @JsonSerialize(using = NullSerializer.class) String secret,
            @JsonSerialize(using = DateSerializer.class) Date seen,

            @Sensitive @tools.jackson.databind.annotation.JsonSerialize(using = NewMask.class)
            String phone) {}

    @Test
    void jacksonsOwnSerializersAndThoseWrittenForBothGenerationsApply() {
        assertThat(handled(new Served(1, 2, "x", new Date(5), "555"), Served.class))
                .isEqualTo(new Served(1, 2, null, new Date(5), "***"));
        assertThat(stored()).contains("\"snowflake\":\"2\"");
    }
}
