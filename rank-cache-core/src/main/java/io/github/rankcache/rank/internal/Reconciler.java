package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** Decides how the stored layout has to change to serve this node's definition. It does no I/O. */
record Reconciler(BoardDefinition definition, ZoneId zone) {
    Layout initial(long cutoff) {
        return definition.hasSource()
                ? new Layout(null, own(cutoff), List.of(), false)
                : new Layout(own(0), null, List.of(), false);
    }

    private Generation own(long cutoff) {
        return Generation.create(definition.score, zone, definition.rollUp, definition.windows, cutoff);
    }

    /**
     * Imposes this node's score, zone and roll-up. Only a starting node does so, or old and new nodes would undo each
     * other for ever.
     */
    Layout impose(Layout layout, long cutoff) {
        Generation stored = layout.latest();
        if (matches(stored)) {
            return layout;
        }
        Generation live = layout.live();
        if (live == null) {
            return layout.withNext(own(definition.hasSource() ? cutoff : 0)
                    .with(stored.windows().keySet()));
        }
        if (matches(live)) {
            // The change that was being built has been rolled back.
            return layout.withNext(null);
        }
        boolean followable = stored.score() == definition.score && hasSameDays(stored);
        if (definition.hasSource() && !(followable && definition.fedByViews)) {
            return layout.withNext(own(cutoff).with(stored.windows().keySet()));
        }
        if (!followable) {
            throw cannotFollow(stored);
        }
        Generation changed = new Generation(
                stored.id(),
                stored.score(),
                stored.zone(),
                definition.rollUp,
                stored.windows(),
                stored.cutoff(),
                stored.queriedAt());
        return layout.next() == null ? layout.withLive(changed) : layout.withNext(changed.successor(cutoff));
    }

    boolean matches(Generation stored) {
        return stored.score() == definition.score && stored.rollUp() == definition.rollUp && hasSameDays(stored);
    }

    private boolean hasSameDays(Generation stored) {
        return stored.reach(Unit.DAY) == 0 || stored.zone().getRules().equals(zone.getRules());
    }

    private InvalidSettingException cannotFollow(Generation stored) {
        String fix = "Change it back, give the board a query or source to rebuild it from, or give it a new name.";
        if (stored.score() != definition.score) {
            return new InvalidSettingException(
                    definition.property("score"),
                    Names.quote(definition.score.name().toLowerCase(Locale.ROOT)) + " differs from "
                            + Names.quote(stored.score().name().toLowerCase(Locale.ROOT))
                            + ", by which Redis holds this board.",
                    fix);
        }
        return new InvalidSettingException(
                "rankcache.zone",
                Names.quote(zone) + " differs from " + Names.quote(stored.zone())
                        + ", in which Redis holds the days of board " + definition.name + ".",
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
            boolean rebuildable = definition.hasSource() && !definition.fedByViews;
            layout = layout.withLive(extended(
                    live,
                    definition.windows.stream()
                            .filter(window -> !rebuildable || isInBuckets(live, window))
                            .toList()));
        }
        Generation latest = layout.latest();
        return definition.windows.stream().anyMatch(latest::lacks)
                ? layout.withNext(extended(latest, definition.windows).successor(cutoff))
                : layout;
    }

    /** A generation that has no days yet takes the zone of the node that adds them. */
    private Generation extended(Generation stored, List<Window> windows) {
        Generation more = stored.with(windows);
        return stored.reach(Unit.DAY) == 0 && more.reach(Unit.DAY) > 0
                ? new Generation(
                        more.id(), more.score(), zone, more.rollUp(), more.windows(), more.cutoff(), more.queriedAt())
                : more;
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
        return kept.equals(live) ? layout : layout.withLive(kept).withUntidy(true);
    }
}
