package io.github.rankcache.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** How many times as fast as the fastest of its peers a work should be. NaN is a comparison without a target. */
record Target(String ours, double atLeast, List<String> peers) {
    static final double NONE = Double.NaN;

    /** The calls on the README's first screen come first. */
    static final List<Target> RATIOS = List.of(
            of("add-transaction", 10, "zincrby", "zincrby-redisson"),
            of("like", 5, "like-update"),
            of("like-far", 5, "like-update-far"),
            of("top-views", NONE, "top-redisson"),
            of("top-viewed", NONE, "top-redisson"),
            of("top-local", 100, "top-redisson"),
            of("record-visitor", 5, "setnx-incr"),
            of("record", 200, "incr", "incr-redisson"),
            of("record", 0.4, "adders"),
            of("add", 100, "zincrby", "zincrby-redisson"),
            of("record-count", 1, "incr"),
            of("add-flush", NONE, "script"),
            of("top", 4, "top-redisson"),
            of("get", 1, "get-spring", "get-jetcache"),
            of("local", 2, "local-redisson", "local-jetcache"),
            of("preload", 1, "preload-redisson"),
            of("add-transaction@2ms", 10, "zincrby@2ms"),
            of("top-views@2ms", NONE, "top-redisson@2ms"),
            of("top-viewed@2ms", NONE, "top-redisson@2ms"),
            of("top-local@2ms", 100, "top-redisson@2ms"),
            of("record-visitor@2ms", 5, "setnx-incr@2ms"),
            of("add-scopes@2ms", 3, "zincrby-scopes@2ms"),
            of("record-count@2ms", NONE, "incr@2ms"),
            of("add-flush@2ms", NONE, "script@2ms"),
            of("add-transaction@20ms", 10, "zincrby@20ms"),
            of("top-views@20ms", NONE, "top-redisson@20ms"),
            of("add-scopes@20ms", NONE, "zincrby-scopes@20ms"));

    /** A work whose median call should take at most so many round trips. */
    record Trips(String ours, double atMost) {
        /** Returns the work that measures one round trip on the same line. */
        String ping() {
            return "ping" + ours.substring(ours.indexOf('@'));
        }
    }

    static final List<Trips> TRIPS = List.of(
            new Trips("top-views@2ms", 1.3),
            new Trips("top-viewed@2ms", NONE),
            new Trips("record-count@2ms", NONE),
            new Trips("add-flush@2ms", NONE),
            new Trips("top-backlog@2ms", NONE),
            new Trips("top-views@20ms", NONE));

    private static Target of(String ours, double atLeast, String... peers) {
        return new Target(ours, atLeast, List.of(peers));
    }

    static Stream<String> peersOf(String name) {
        return Stream.concat(
                RATIOS.stream().filter(target -> target.ours().equals(name)).flatMap(target -> target.peers().stream()),
                TRIPS.stream().filter(trips -> trips.ours().equals(name)).map(Trips::ping));
    }
}
