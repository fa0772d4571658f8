package io.github.rankcache.cache.internal.definition;

import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.internal.settings.Durations;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.Schedule;
import io.github.rankcache.internal.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The settings of a cache that cannot work, alone or together. */
record DefinitionRules(UnaryOperator<String> property) {
    /** Enough runs of a cron to meet its longest gap, such as a weekend or the turn of a month. */
    private static final int RUNS_CHECKED = 1000;

    /** With {@code auto}, such a cache is reloaded by half its TTL, and a bean is called at most once a minute. */
    private static final Duration SHORTEST_AUTO_TTL = Duration.ofMinutes(2);

    private static final String NO_SINGLE_KEYS = "this cache cannot load single keys";

    void checkQuery(@Nullable String query, @Nullable DataSource dataSource) {
        if (query == null || query.isEmpty()) {
            throw invalid(
                    "query",
                    "The cache has neither a query nor a handler.",
                    "Set query to a select statement, or handler to the name of a PreloadHandler bean.");
        }
        if (dataSource == null) {
            throw invalid(
                    "query",
                    Text.quote(query) + " has no DataSource to run on.",
                    "Configure one, name one in data-source, or use a handler.");
        }
    }

    void checkHandler(
            HostBean<?> handler, @Nullable String query, @Nullable String changedColumn, List<String> orderBy) {
        String needsQuery = " needs a query, and this cache has a handler.";
        if (query != null) {
            throw invalid("handler", Text.quote(handler.name()) + " is set beside a query.", "Keep one of the two.");
        }
        if (changedColumn != null) {
            throw invalid(
                    "changed-column",
                    Text.quote(changedColumn) + needsQuery,
                    "Remove it, and call refresh when a row changes.");
        }
        if (!orderBy.isEmpty()) {
            throw invalid("order-by", quote(orderBy) + needsQuery, "Remove it, and return the rows in order.");
        }
    }

    void checkFields(List<String> key, List<String> exclude, @Nullable String prefix) {
        if (key.isEmpty()
                || key.contains("")
                || key.stream().map(Fields::loose).distinct().count() < key.size()) {
            throw invalid(
                    "key",
                    quote(key) + " has a blank or repeated field.",
                    "Name each key field once, such as: playlist_id, track_id");
        }
        if (exclude.contains("")) {
            throw invalid(
                    "exclude",
                    quote(exclude) + " has a blank element.",
                    "YAML takes # after a space for a comment. Put the value in quotes, or write * for #.");
        }
        for (String pattern : exclude) {
            if (pattern.matches("[*#_]*[*#][*#_]*")) {
                throw invalid("exclude", Text.quote(pattern) + " leaves out every field.", "Add some letters to it.");
            }
        }
        if (prefix != null && prefix.isBlank()) {
            throw invalid(
                    "prefix",
                    "A blank prefix would let rows overwrite any key in Redis.",
                    "Use one such as \"post:\", or remove it for the default.");
        }
    }

    void checkCollection(CacheType type, @Nullable String valueField, List<String> orderBy, @Nullable Integer limit) {
        requireCollection(type, "value-field", valueField);
        requireCollection(type, "order-by", orderBy.isEmpty() ? null : String.join(", ", orderBy));
        requireCollection(type, "limit", limit);
        if (limit != null && limit < 1) {
            throw invalid("limit", limit + " keeps no row.", "Use 1 or more, or remove it to keep all.");
        }
        if ("".equals(valueField)) {
            throw invalid("value-field", "It is blank.", "Name a field, or remove it to keep whole rows.");
        }
    }

    private void requireCollection(CacheType type, String setting, @Nullable Object value) {
        if (value != null && !type.isCollection()) {
            throw invalid(
                    setting,
                    Text.quote(value) + " means nothing to a " + type.label() + " cache.",
                    "Set type to list or set, or remove it.");
        }
    }

    void checkFilledByReloads(boolean holdsAllRows, @Nullable String changedColumn) {
        if (!holdsAllRows) {
            throw invalid(
                    "preload",
                    "\"none\" would leave it empty, as " + NO_SINGLE_KEYS + ".",
                    "Use wait or background, or implement ReadThroughHandler.");
        }
        if (changedColumn != null) {
            throw invalid(
                    "changed-column",
                    Text.quote(changedColumn) + " is of no use, as " + NO_SINGLE_KEYS + ".",
                    "Select the key fields in the query.");
        }
    }

    void checkReloadsBeforeExpiry(Schedule reload, Duration ttl, Instant now, ZoneId zone) {
        if (reload.isAuto()) {
            if (ttl.compareTo(SHORTEST_AUTO_TTL) < 0) {
                throw invalid(
                        "ttl",
                        "Keys could expire after " + Durations.print(ttl) + ", before the next check, and "
                                + NO_SINGLE_KEYS + ".",
                        "Use 2m or more, or none, set reload to a shorter time, or implement ReadThroughHandler.");
            }
            return;
        }
        Instant last = now;
        for (int run = 0; run < RUNS_CHECKED; run++) {
            Instant next = reload.next(last, zone).orElse(Instant.MAX);
            if (!next.isBefore(last.plus(ttl))) {
                throw invalid(
                        "ttl",
                        "Keys would expire after " + Durations.print(ttl) + ", before the next reload (" + reload
                                + "), and " + NO_SINGLE_KEYS + ".",
                        "Reload sooner, use a longer ttl or none, or implement ReadThroughHandler.");
            }
            last = next;
        }
    }

    InvalidSettingException invalid(String setting, String problem, String fix) {
        return new InvalidSettingException(property.apply(setting), problem, fix);
    }

    private static String quote(List<String> values) {
        return Text.quote(String.join(", ", values));
    }
}
