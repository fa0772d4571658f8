package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.Names;
import java.util.List;

/**
 * The keys of one board. All begin {@code <namespace>:rank:{<board>}:}, so they share a slot. None has a TTL, since
 * expiry of a large key blocks Redis and a TTL invites eviction; the {@link Sweeper} unlinks them.
 *
 * <dl>
 *   <dt>{@code layout}, hash
 *   <dd>{@code format}; {@code layout}, the {@link Layout} as JSON; {@code version}, which every script checks;
 *       {@code newest}, the latest event time written; {@code changes}, a counter; {@code wanted:<window>}, when a node
 *       last asked for that window
 *   <dt>{@code writers}, hash
 *   <dd>the replay guard
 *   <dt>{@code erased}, set
 *   <dd>what was removed or cleared while a rebuild loads, and must not be loaded
 *   <dt>{@code <generation>:scopes}, sorted set
 *   <dd>every scope, by when it next needs sweeping
 *   <dt>{@code <generation>:s:<scope>}, hash
 *   <dd>the {@link ScopeState}, which lists the scope's other keys
 *   <dt>{@code <generation>:b:<bucket>:<scope>}, hash
 *   <dd>id to value within one minute, hour or day
 *   <dt>{@code <generation>:w:<window>:a:<scope>} and {@code :b:}, sorted sets
 *   <dd>the window as it is read, and the one that follows it; they swap roles at each rollover
 *   <dt>{@code <generation>:w:<window>:todo:<scope>}, set
 *   <dd>ids that the window being built has yet to work out
 * </dl>
 *
 * <p>The board itself is the scope with the empty name. Values are negated unless the score is {@code lowest}.
 */
final class BoardKeys {
    static final String ROOT = "";

    private final String board;
    private final String prefix;

    BoardKeys(String namespace, String name) {
        this.board = Names.canonical(name);
        this.prefix = namespace + ":rank:{" + board + "}:";
    }

    String layout() {
        return prefix + "layout";
    }

    String writers() {
        return prefix + "writers";
    }

    String erased() {
        return prefix + "erased";
    }

    String scopes(String generation) {
        return prefix + generation + ":scopes";
    }

    String state(String generation, String scope) {
        return prefix + generation + ":s:" + scope;
    }

    String bucket(String generation, Bucket bucket, String scope) {
        return prefix + generation + ":b:" + bucket.name() + ":" + scope;
    }

    String slot(String generation, String window, String slot, String scope) {
        return prefix + generation + ":w:" + window + ":" + slot + ":" + scope;
    }

    /** Returns a window's three keys, in the order that the scripts take them. */
    List<String> window(String generation, String window, String scope) {
        return List.of(
                slot(generation, window, "a", scope),
                slot(generation, window, "b", scope),
                slot(generation, window, "todo", scope));
    }

    String lease(String work) {
        return "rank:" + board + ":" + work;
    }
}
