package io.github.rankcache.rank.internal.layout;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.support.Text;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.rank.internal.window.Window;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** Decides how the stored layout has to change to serve this node's definition. It does no I/O. */
public record LayoutPlanner(BoardDefinition definition, ZoneId zone) {
    Layout initial(long cutoff) {
        return addHiding(
                definition.hasSource()
                        ? new Layout(null, own(cutoff), List.of(), false, Layout.Hiding.OFF)
                        : new Layout(own(0), null, List.of(), false, Layout.Hiding.OFF));
    }

    Layout addHiding(Layout layout) {
        return definition.hiddenQuery() != null && layout.hiding() == Layout.Hiding.OFF
                ? layout.withHiding(Layout.Hiding.AWAITING_QUERY)
                : layout;
    }

    private Generation own(long cutoff) {
        return Generation.create(rules(), definition.windows(), cutoff);
    }

    private Rules rules() {
        return new Rules(
                definition.score(),
                definition.ties(),
                zone,
                definition.rollUp(),
                requireNonNullElse(definition.scopeColumn(), "").toLowerCase(Locale.ROOT),
                definition.hasViewHistory());
    }

    /**
     * Makes the layout follow this node's {@link Rules}. Only a starting node does so, or nodes with different settings
     * would undo each other for ever.
     */
    Layout withOwnRules(Layout layout, long cutoff) {
        Generation live = layout.live();
        if (live != null) {
            // Turning the history on or off changes no score.
            live = live.withRules(live.rules().withViewHistory(definition.hasViewHistory()));
            layout = layout.withLive(live);
        }
        Generation stored = layout.latest();
        if (matches(stored)) {
            return layout;
        }
        if (live == null) {
            return layout.withNext(own(definition.hasSource() ? cutoff : 0)
                    .with(stored.windows().keySet()));
        }
        if (matches(live)) {
            // The change that was being built has been rolled back.
            return layout.withNext(null);
        }
        boolean followable = stored.canFollow(rules());
        if (followable ? definition.isRebuildable() : definition.hasSource()) {
            return layout.withNext(own(cutoff).with(stored.windows().keySet()));
        }
        if (!followable) {
            throw cannotFollow(stored);
        }
        Generation changed = stored.withRules(rules().withZone(stored.zone()));
        return layout.next() == null ? layout.withLive(changed) : layout.withNext(changed.successor(cutoff));
    }

    /** Tells whether the live generation is what this node's settings ask for. */
    public boolean isAsDefined(Layout layout) {
        Generation live = layout.live();
        return live != null
                && definition.windows().stream().noneMatch(live::lacks)
                && (layout.next() == null || matches(live));
    }

    private boolean matches(Generation stored) {
        return stored.canFollow(rules()) && stored.rules().equals(rules().withZone(stored.zone()));
    }

    private InvalidSettingException cannotFollow(Generation stored) {
        String source = definition.feeds().isEmpty()
                ? "give the board a query or source"
                : "set " + definition.missingDailyTables();
        String fix = "Change it back, " + source + " to rebuild it from, or give it a new name.";
        if (stored.score() != definition.score()) {
            return new InvalidSettingException(
                    definition.property("score"),
                    definition.score().quoted() + " differs from "
                            + stored.score().quoted()
                            + ", by which Redis holds this board.",
                    fix);
        }
        if (stored.rules().ties() != definition.ties()) {
            return new InvalidSettingException(
                    definition.property("ties"),
                    Text.quote(definition.ties().text()) + " differs from "
                            + Text.quote(stored.rules().ties().text()) + ", by which Redis holds this board.",
                    fix);
        }
        return new InvalidSettingException(
                "rankcache.zone",
                Text.quote(zone) + " differs from " + Text.quote(stored.zone())
                        + ", in which Redis holds the days of board " + definition.name() + ".",
                fix);
    }

    /**
     * Adds this node's windows: in place if the buckets already hold their events or nothing else can, otherwise by a
     * rebuild.
     */
    Layout addWindows(Layout layout, long cutoff) {
        Generation live = layout.live();
        if (live == null) {
            if (!definition.hasSource()) {
                return addWindows(layout.switched(), cutoff);
            }
        } else {
            layout = layout.withLive(live.with(
                    definition.windows().stream()
                            .filter(window -> !definition.isRebuildable() || isInBuckets(live, window))
                            .toList(),
                    zone));
        }
        Generation latest = layout.latest();
        return definition.windows().stream().anyMatch(latest::lacks)
                ? layout.withNext(latest.with(definition.windows(), zone).successor(cutoff))
                : layout;
    }

    private static boolean isInBuckets(Generation live, Window window) {
        return window instanceof Window.Bucketed bucketed && bucketed.reach() <= live.reach(bucketed.unit());
    }

    /** Drops the windows that no node has asked for in a long time. */
    Layout dropWindows(Layout layout, Predicate<Window> abandoned) {
        Generation live = layout.live();
        if (live == null || layout.next() != null) {
            return layout;
        }
        Generation kept = live.keeping(abandoned.negate());
        return kept.equals(live) ? layout : layout.withLive(kept).withNeedsCleanup(true);
    }
}
