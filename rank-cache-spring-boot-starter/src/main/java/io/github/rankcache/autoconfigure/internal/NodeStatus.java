package io.github.rankcache.autoconfigure.internal;

import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a node runs. The parts are known once it has started, since some come from a table or from the host's beans. */
public final class NodeStatus {
    private final Node node;
    private final List<Runnable> waiting = new ArrayList<>();
    private volatile Supplier<Stream<Monitored>> parts = Stream::empty;
    private boolean started;

    public NodeStatus(Node node) {
        this.node = node;
    }

    /** Returns the word for several parts of a kind: "boards". */
    public static String plural(Monitored.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT) + "s";
    }

    public Node node() {
        return node;
    }

    public List<Monitored> parts(Monitored.Kind kind) {
        return parts.get().filter(part -> part.kind() == kind).toList();
    }

    public synchronized boolean hasStarted() {
        return started;
    }

    /** Runs the action when the node has started, or now if it has. */
    public synchronized void onceStarted(Runnable action) {
        if (started) {
            action.run();
        } else {
            waiting.add(action);
        }
    }

    public synchronized void started(List<Feature> features) {
        parts = () -> features.stream().flatMap(feature -> feature.monitored().stream());
        started = true;
        waiting.forEach(Runnable::run);
        waiting.clear();
    }

    /** Sums up what is configured, in one line. */
    public String summary() {
        return "namespace " + Text.quote(node.settings().namespace()) + ", zone "
                + node.settings().zone() + ", "
                + Stream.of(Monitored.Kind.values())
                        .map(kind -> plural(kind) + " "
                                + parts(kind).stream().map(Monitored::name).toList())
                        .collect(Collectors.joining(", "));
    }
}
