package io.github.rankcache.view;

import java.util.Collection;
import java.util.Map;

public interface Views {
    void record(Object id);

    void record(Object id, String visitor);

    long count(Object id);

    <K> Map<K, Long> counts(Collection<K> ids);

    long uniqueVisitors(Object id);

    long sync();
}
