package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.internal.support.Json;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.rank.internal.window.Window;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Converts a {@link Layout} to and from its stored JSON. A field with a default may be missing in formats 1 and 2. */
final class LayoutJson {
    private LayoutJson() {}

    static String write(Layout layout) {
        ObjectNode json = Json.MAPPER
                .createObjectNode()
                .put("untidy", layout.needsCleanup())
                .put("owner", layout.owner())
                .put("hiding", layout.hiding().name());
        layout.retired().forEach(json.putArray("retired")::add);
        write(json, "live", layout.live());
        write(json, "next", layout.next());
        return json.toString();
    }

    private static void write(ObjectNode parent, String field, @Nullable Generation generation) {
        if (generation == null) {
            return;
        }
        Rules rules = generation.rules();
        Checks checks = generation.checks();
        ObjectNode json = parent.putObject(field)
                .put("id", generation.id())
                .put("score", rules.score().name())
                .put("ties", rules.ties().name())
                .put("zone", rules.zone().getId())
                .put("rollUp", rules.rollUp())
                .put("scopeColumn", rules.scopeColumn())
                .put("sources", rules.sources().fingerprint())
                .put("events", rules.sources().events())
                .put("views", rules.sources().views())
                .put("dailyTables", rules.sources().dailyTables())
                .put("viewsId", generation.viewsId())
                .put("due", checks.due())
                .put("cutoff", checks.checkedAt())
                .put("split", checks.split().name())
                .put("historyFrom", checks.historyFrom())
                .put("upgrade", checks.upgrade().name());
        ObjectNode windows = json.putObject("windows");
        generation.windows().forEach((window, id) -> windows.put(window.storedName(), id));
        checks.unfilled().stream().map(Window::storedName).forEach(json.putArray("unfilled")::add);
    }

    static Layout read(String text) {
        JsonNode json = Json.MAPPER.readTree(text);
        return new Layout(
                readGeneration(json.get("live")),
                readGeneration(json.get("next")),
                json.required("retired").valueStream().map(JsonNode::asString).toList(),
                json.required("untidy").asBoolean(),
                Layout.Hiding.valueOf(json.path("hiding").asString("OFF")),
                json.path("owner").asString(""));
    }

    private static @Nullable Generation readGeneration(@Nullable JsonNode json) {
        if (json == null) {
            return null;
        }
        Rules rules = new Rules(
                Score.valueOf(json.required("score").asString()),
                Ties.valueOf(json.path("ties").asString("SHARED")),
                ZoneId.of(json.required("zone").asString()),
                json.required("rollUp").asBoolean(),
                json.path("scopeColumn").asString(""),
                new Rules.Sources(
                        json.path("sources").asString(Rules.Sources.UNKNOWN),
                        json.path("events").asBoolean(json.required("cutoff").asLong() > 0),
                        json.path("views").asBoolean(true),
                        json.path("dailyTables")
                                .asString(json.path("viewHistory").asBoolean(false) ? Rules.Sources.UNKNOWN : "")));
        Map<Window, String> windows = new LinkedHashMap<>();
        json.required("windows").forEachEntry((name, id) -> windows.put(Window.fromStoredName(name), id.asString()));
        Checks checks = new Checks(
                json.path("due").asBoolean(false),
                json.required("cutoff").asLong(),
                json.path("unfilled")
                        .valueStream()
                        .map(name -> Window.fromStoredName(name.asString()))
                        .collect(Collectors.toSet()),
                Checks.Split.valueOf(json.path("split").asString("DONE")),
                json.path("historyFrom").asLong(Checks.UNKNOWN),
                Checks.Upgrade.valueOf(json.path("upgrade").asString("PENDING")));
        return new Generation(
                json.required("id").asString(),
                rules,
                windows,
                json.path("viewsId").asString(""),
                checks);
    }
}
