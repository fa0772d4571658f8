package io.github.rankcache.cache.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** The settings of a cache that cannot work, alone or together. */
final class DefinitionRules {
    /** Enough runs of a cron to meet its longest gap, such as a weekend or the turn of a month. */
    private static final int RUNS_CHECKED = 1000;

    private DefinitionRules() {}

    static void check(CacheDefinition cache) {
        Names.requireValid("rankcache.caches." + cache.name(), cache.name());
        checkSource(cache);
        checkFields(cache);
        checkCollection(cache);
        InvalidSettingException.requirePositive(cache.property().apply("absent-ttl"), cache.absentTtl());
        InvalidSettingException.requirePositive(cache.property().apply("poll-interval"), cache.pollInterval());
        InvalidSettingException.requirePositive(cache.property().apply("local-ttl"), cache.localTtl());
        if (cache.localMaxSize() < 1) {
            throw cache.invalid(
                    "local-max-size", cache.localMaxSize() + " leaves no room for a key.", "Use 1 or more.");
        }
    }

    private static void checkSource(CacheDefinition cache) {
        String query = cache.query();
        if (cache.handler() != null) {
            if (query != null) {
                throw cache.invalid(
                        "handler",
                        Names.quote(cache.handler().name()) + " is set beside a query.",
                        "Keep one of the two.");
            }
            if (cache.changedColumn() != null) {
                throw cache.invalid(
                        "changed-column",
                        Names.quote(cache.changedColumn()) + " needs a query, and this cache has a handler.",
                        "Remove it, and call refresh when a row changes.");
            }
            if (!cache.orderBy().isEmpty()) {
                throw cache.invalid(
                        "order-by",
                        Names.quote(String.join(", ", cache.orderBy()))
                                + " needs a query, and this cache has a handler.",
                        "Remove it, and return the rows in order.");
            }
        } else if (query == null || query.isEmpty()) {
            throw cache.invalid(
                    "query",
                    "The cache has neither a query nor a handler.",
                    "Set query to a select statement, or handler to the name of a PreloadHandler bean.");
        } else if (cache.dataSource() == null) {
            throw cache.invalid(
                    "query",
                    Names.quote(query) + " has no DataSource to run on.",
                    "Configure one, name one in data-source, or use a handler.");
        }
    }

    private static void checkFields(CacheDefinition cache) {
        List<String> key = cache.key();
        if (key.isEmpty()
                || key.contains("")
                || key.stream().map(Fields::loose).distinct().count() < key.size()) {
            throw cache.invalid(
                    "key",
                    Names.quote(String.join(", ", key)) + " has a blank or repeated field.",
                    "Name each key field once, such as: playlist_id, track_id");
        }
        if (cache.exclude().contains("")) {
            throw cache.invalid(
                    "exclude",
                    Names.quote(String.join(", ", cache.exclude())) + " has a blank element.",
                    "YAML takes # after a space for a comment. Put the value in quotes, or write * for #.");
        }
        for (String pattern : cache.exclude()) {
            if (pattern.matches("[*#_]*[*#][*#_]*")) {
                throw cache.invalid(
                        "exclude",
                        Names.quote(pattern) + " leaves out every field.",
                        "Add some letters to it; underscores are ignored.");
            }
        }
        if (cache.prefix() != null && cache.prefix().isBlank() && cache.keyHandler() == null) {
            throw cache.invalid(
                    "prefix",
                    "A blank prefix would let rows overwrite any key in Redis.",
                    "Use one such as \"post:\", or remove it for the default.");
        }
    }

    private static void checkCollection(CacheDefinition cache) {
        requireCollection(cache, "value-field", cache.valueField());
        requireCollection(cache, "order-by", cache.orderBy().isEmpty() ? null : String.join(", ", cache.orderBy()));
        requireCollection(cache, "limit", cache.limit());
        if (cache.maxElements() < 1) {
            throw cache.invalid("limit", cache.limit() + " keeps no row.", "Use 1 or more, or remove it to keep all.");
        }
        if ("".equals(cache.valueField())) {
            throw cache.invalid("value-field", "It is blank.", "Name a field, or remove it to keep whole rows.");
        }
    }

    private static void requireCollection(CacheDefinition cache, String setting, @Nullable Object value) {
        if (value != null && !cache.type().isCollection()) {
            throw cache.invalid(
                    setting,
                    Names.quote(value) + " means nothing to a " + cache.type().label() + " cache.",
                    "Set type to list or set, or remove it.");
        }
    }

    /** Checks a cache whose source cannot load single keys: only reloads keep its keys in Redis. */
    static void checkReloadsSuffice(CacheDefinition cache, Instant now, ZoneId zone) {
        String why = "this cache cannot load single keys";
        if (cache.preload() == Preload.NONE && cache.reload().isNone()) {
            throw cache.invalid(
                    "preload",
                    "\"none\" would leave it empty, as " + why + ".",
                    "Use wait or background, or implement ReadThroughHandler.");
        }
        if (cache.changedColumn() != null) {
            throw cache.invalid(
                    "changed-column",
                    Names.quote(cache.changedColumn()) + " is of no use, as " + why + ".",
                    "Select the key fields in the query.");
        }
        Duration ttl = cache.ttl();
        Instant last = now;
        for (int run = 0; ttl != null && run < RUNS_CHECKED; run++) {
            Instant next = cache.reload().next(last, zone).orElse(Instant.MAX);
            if (!next.isBefore(last.plus(ttl))) {
                throw cache.invalid(
                        "ttl",
                        "Keys would expire after " + DurationFormatterUtils.print(ttl, DurationFormat.Style.COMPOSITE)
                                + ", before the next reload (" + cache.reload() + "), and " + why + ".",
                        "Reload sooner, use a longer ttl or none, or implement ReadThroughHandler.");
            }
            last = next;
        }
    }
}
