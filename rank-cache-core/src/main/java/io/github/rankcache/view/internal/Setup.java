package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Node;

/** What all the pieces of one counter share. */
record Setup(Node node, CounterDefinition definition, Keys keys, Figures figures) {
    Setup(Node node, CounterDefinition definition) {
        this(node, definition, new Keys(node.settings().namespace(), definition.name()), new Figures(node.clock()));
    }

    String name() {
        return definition.name();
    }
}
