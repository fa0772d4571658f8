package io.github.rankcache.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PropertyReferenceTests {
    private static final Path METADATA = Path.of("target", "classes", "META-INF");
    private static final Map<String, String> ENTRY_TYPES =
            Map.of("boards", "Board", "views", "View", "counters", "Counter", "caches", "Cache");

    @Test
    void thePageListsThePropertiesAndDefaultsOfTheGeneratedMetadata() throws IOException {
        Map<String, JsonNode> generated = new HashMap<>();
        properties("spring-configuration-metadata.json")
                .filter(property -> name(property).startsWith("rankcache."))
                .forEach(property -> generated.put(name(property), property));
        ENTRY_TYPES.forEach((map, type) -> {
            assertThat(generated.remove("rankcache." + map)).isNotNull();
            properties("spring/configuration-metadata/io.github.rankcache.autoconfigure." + type + "Properties.json")
                    .forEach(property -> generated.put("rankcache." + map + ".<name>." + name(property), property));
        });

        Map<String, String> documented = documentedDefaults();

        assertThat(documented.keySet()).containsExactlyInAnyOrderElementsOf(generated.keySet());
        generated.forEach((name, property) -> {
            assertThat(property.path("description").asString("")).as(name).isNotBlank();
            if (property.has("defaultValue")) {
                assertThat(documented)
                        .containsEntry(name, property.get("defaultValue").asString());
            }
        });
    }

    /** Each table's heading gives the prefix of its rows. */
    private static Map<String, String> documentedDefaults() throws IOException {
        Map<String, String> defaults = new HashMap<>();
        String prefix = "";
        for (String line : Files.readAllLines(Path.of("..", "docs", "properties.md"))) {
            if (line.startsWith("| `")) {
                String[] cells = line.replace("`", "").split("\\|", -1);
                String name = cells[1].strip();
                if (name.endsWith(".")) {
                    prefix = name;
                } else {
                    defaults.put(prefix + name.replaceAll("\\.<\\w+>$", ""), cells[2].strip());
                }
            }
        }
        return defaults;
    }

    private static Stream<JsonNode> properties(String file) {
        return new JsonMapper()
                .readTree(METADATA.resolve(file))
                .get("properties")
                .valueStream();
    }

    private static String name(JsonNode property) {
        return property.get("name").asString();
    }
}
