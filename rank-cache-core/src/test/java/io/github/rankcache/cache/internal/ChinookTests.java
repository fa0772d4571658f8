package io.github.rankcache.cache.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.internal.support.Json;
import io.github.rankcache.testing.RealData;
import io.github.rankcache.testing.TestDatabase;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Loads the Chinook sample database, whose figures were counted from its CSV files. */
class ChinookTests extends CacheTestBase {
    private void load(TestDatabase kind, String table, String... columns) {
        List<Map<String, String>> rows = RealData.rows(table + ".csv");
        open(kind);
        sql("create table " + table + " ("
                + Stream.of(columns)
                        .map(name -> name + (name.endsWith("_id") ? " int" : " varchar(250)"))
                        .collect(Collectors.joining(", "))
                + ")");
        inTransaction(() -> database.jdbc()
                .batchUpdate(
                        "insert into " + table + " values ("
                                + String.join(", ", Collections.nCopies(columns.length, "?")) + ")",
                        rows.stream()
                                .map(row -> Stream.of(columns)
                                        .map(name -> cell(name, row.get(name)))
                                        .toArray())
                                .toList()));
    }

    private static Object cell(String column, String text) {
        if (text.isEmpty()) {
            return null;
        }
        return column.endsWith("_id") ? Integer.valueOf(text) : text;
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void tracks(TestDatabase kind) {
        load(kind, "track", "track_id", "name", "composer");
        Running node = start(query("select * from track").key(List.of("track_id")));

        assertThat(dataKeys()).hasSize(3503);
        assertThat(template().opsForValue().multiGet(dataKeys()))
                .filteredOn(json -> !Json.MAPPER.readTree(json).has("composer"))
                .hasSize(977);
        record Track(String name) {}
        Map<String, Track> expected = RealData.rows("track.csv").stream()
                .collect(Collectors.toMap(row -> row.get("track_id"), row -> new Track(row.get("name"))));
        assertThat(node.registry().cache("post", Track.class).getAll(expected.keySet()))
                .isEqualTo(expected);
        assertThat(node.loads()).isZero();
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void playlists(TestDatabase kind) {
        load(kind, "playlist_track", "playlist_id", "track_id");
        List<String> both = List.of("playlist_id", "track_id");

        Running apart = start(query("select * from playlist_track").key(both));
        assertThat(dataKeys()).hasSize(8715);
        apart.registry().cache("post", Map.class).evict(CacheKey.of(1, 2));
        assertThat(apart.registry().cache("post", Map.class).getAll(List.of(CacheKey.of(1, 2), CacheKey.of(2, 1))))
                .containsOnlyKeys(CacheKey.of(1, 2));
        apart.node().stop();

        Running sets = start(query("select * from playlist_track")
                .key(List.of("playlist_id"))
                .type(CacheType.SET)
                .valueField("track_id"));
        assertThat(dataKeys()).hasSize(14);
        assertThat(template().opsForSet().size(key(1))).isEqualTo(3290);
        sets.registry().set("post", Integer.class).refresh(1);
        assertThat(sets.registry().set("post", Integer.class).get(1).orElseThrow())
                .hasSize(3290)
                .contains(1, 2);
    }
}
