package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.rank.internal.upkeep.Sweeper;
import io.github.rankcache.rank.internal.window.Bucket;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one board. All begin {@code <namespace>:rank:{<board>}:}, so they share a slot. None has a TTL, since
 * expiry of a large key blocks Redis and a TTL invites eviction; the {@link Sweeper} unlinks them.
 *
 * <dl>
 *   <dt>{@code layout}, hash
 *   <dd>{@code format}; {@code layout}, the {@link Layout} as JSON; {@code version}, which every script checks;
 *       {@code owner}, as in the layout; {@code disputed}, since when a node with other rules has had no answer;
 *       {@code added}, set by the first {@code add}; {@code partial}, set once the board itself may lack points of its
 *       scopes; {@code changes}, a counter; {@code wanted:<window>}, when a node last asked for that window;
 *       {@code hides}, the number of the latest hide or show
 *   <dt>{@code hidden}, hash
 *   <dd>each hidden id, and why it is hidden
 *   <dt>{@code hidden-log}, sorted set
 *   <dd>each id that was ever hidden, by the number of its latest hide or show
 *   <dt>{@code writers}, hash
 *   <dd>the replay guard
 *   <dt>{@code follow}, {@code notes} and {@code check-notes}, hashes
 *   <dd>how far the source has been followed, and the points that a check must add to what it reads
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
 *   <dt>{@code <generation>:w:<window>:side-a:<scope>} and {@code :side-b:}, hashes
 *   <dd>the values of hidden ids, which are not in the sorted set; on a board with times, the values of all ids
 * </dl>
 *
 * <p>The board itself is the scope with the empty name. Values are negated unless the score is {@code lowest}. With
 * {@code score: latest} or {@code ties: first}, a value in a hash is followed by a space and its time in milliseconds.
 * With {@code ties: first}, a sorted set's member is that time in 13 digits, followed by the id.
 */
public final class BoardKeys {
    public static final String ROOT = "";

    private final String board;
    private final String prefix;

    public BoardKeys(String namespace, String name) {
        this.board = Names.canonical(name);
        this.prefix = namespace + ":rank:{" + board + "}:";
    }

    public String layout() {
        return prefix + "layout";
    }

    public String writers() {
        return prefix + "writers";
    }

    public String follow() {
        return prefix + "follow";
    }

    public String notes() {
        return prefix + "notes";
    }

    public String checkNotes() {
        return prefix + "check-notes";
    }

    /** Returns what comes before the id in the field of a note. */
    public static String notePrefix(String scope) {
        return scope.length() + ":" + scope;
    }

    /** Returns the scope that a column's value names. */
    public static String scopeOf(@Nullable String value) {
        return value == null || value.isBlank() ? ROOT : value;
    }

    /** Formats 1 and 2 have this key while a rebuild runs. */
    String erased() {
        return prefix + "erased";
    }

    public String scopes(String generation) {
        return prefix + generation + ":scopes";
    }

    public String state(String generation, String scope) {
        return prefix + generation + ":s:" + scope;
    }

    public String bucket(String generation, Bucket bucket, String scope) {
        return prefix + generation + ":b:" + bucket.name() + ":" + scope;
    }

    public String slot(String generation, String window, String slot, String scope) {
        return prefix + generation + ":w:" + window + ":" + slot + ":" + scope;
    }

    public String side(String generation, String window, String slot, String scope) {
        return slot(generation, window, "side-" + slot, scope);
    }

    /** Returns a window's keys, in the order of {@code window_keys} in {@code common.lua}. */
    public List<String> window(String generation, String window, String scope) {
        return List.of(
                slot(generation, window, "a", scope),
                side(generation, window, "a", scope),
                slot(generation, window, "b", scope),
                side(generation, window, "b", scope),
                slot(generation, window, "todo", scope));
    }

    public String hidden() {
        return prefix + "hidden";
    }

    String hiddenLog() {
        return prefix + "hidden-log";
    }

    public String lease(String work) {
        return "rank:" + board + ":" + work;
    }
}
