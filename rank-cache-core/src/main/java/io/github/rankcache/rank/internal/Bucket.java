package io.github.rankcache.rank.internal;

import java.time.ZoneId;
import java.util.List;
import java.util.stream.LongStream;

/** One minute, hour or day of a scope's points. */
record Bucket(Unit unit, long index) {
    static Bucket parse(String name) {
        return new Bucket(Unit.of(name.charAt(0)), Long.parseLong(name.substring(1)));
    }

    static List<Bucket> covering(Unit unit, Span span, ZoneId zone) {
        return LongStream.range(unit.index(span.from(), zone), unit.index(span.to(), zone))
                .mapToObj(index -> new Bucket(unit, index))
                .toList();
    }

    String name() {
        return unit.letter + Long.toString(index);
    }

    Span span(ZoneId zone) {
        return new Span(unit.start(index, zone), unit.start(index + 1, zone));
    }
}
