package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Json;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A board's definition as Redis stores it. Every node obeys this one and not its own settings, so nodes of two releases
 * can run together.
 *
 * @param live the generation that is read; none until the first rebuild ends
 * @param next the generation that a rebuild fills; writes go to both
 * @param retired generations whose keys are still to be swept
 * @param untidy whether a window was dropped, and its keys are still to be swept
 */
record Layout(@Nullable Generation live, @Nullable Generation next, List<String> retired, boolean untidy) {
    List<Generation> generations() {
        return Stream.of(live, next).filter(Objects::nonNull).toList();
    }

    /** Returns the generation with the most recent definition. */
    Generation latest() {
        return requireNonNull(next != null ? next : live);
    }

    Layout withLive(Generation changed) {
        return new Layout(changed, next, retired, untidy);
    }

    /** Sets, replaces or abandons the generation being built. */
    Layout withNext(@Nullable Generation other) {
        boolean same = next != null && other != null && next.id().equals(other.id());
        return new Layout(live, other, same ? retired : retiring(next), untidy);
    }

    Layout switched() {
        return new Layout(next, null, retiring(live), untidy);
    }

    Layout withUntidy(boolean value) {
        return new Layout(live, next, retired, value);
    }

    Layout swept(String generation) {
        return new Layout(
                live,
                next,
                retired.stream().filter(id -> !id.equals(generation)).toList(),
                untidy);
    }

    private List<String> retiring(@Nullable Generation old) {
        return old == null
                ? retired
                : Stream.concat(retired.stream(), Stream.of(old.id())).toList();
    }

    String toJson() {
        ObjectNode json = Json.MAPPER.createObjectNode().put("untidy", untidy);
        retired.forEach(json.putArray("retired")::add);
        write(json, "live", live);
        write(json, "next", next);
        return json.toString();
    }

    private static void write(ObjectNode parent, String field, @Nullable Generation generation) {
        if (generation != null) {
            ObjectNode windows = parent.putObject(field)
                    .put("id", generation.id())
                    .put("score", generation.score().name())
                    .put("zone", generation.zone().getId())
                    .put("rollUp", generation.rollUp())
                    .put("cutoff", generation.cutoff())
                    .put("queriedAt", generation.queriedAt())
                    .putObject("windows");
            generation.windows().forEach((window, id) -> windows.put(window.name(), id));
        }
    }

    static Layout fromJson(String text) {
        JsonNode json = Json.MAPPER.readTree(text);
        return new Layout(
                read(json.get("live")),
                read(json.get("next")),
                json.required("retired").valueStream().map(JsonNode::asString).toList(),
                json.required("untidy").asBoolean());
    }

    private static @Nullable Generation read(@Nullable JsonNode json) {
        if (json == null) {
            return null;
        }
        Map<Window, String> windows = new LinkedHashMap<>();
        json.required("windows")
                .forEachEntry((name, id) -> windows.put(Window.parse(name).orElseThrow(), id.asString()));
        return new Generation(
                json.required("id").asString(),
                Score.valueOf(json.required("score").asString()),
                ZoneId.of(json.required("zone").asString()),
                json.required("rollUp").asBoolean(),
                windows,
                json.required("cutoff").asLong(),
                json.required("queriedAt").asLong());
    }
}
