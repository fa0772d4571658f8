package io.github.rankcache.view;

import java.util.Collection;
import java.util.Map;
import java.util.Set;

public interface ViewStore {
    Map<String, Long> load(Collection<String> ids);

    Set<String> add(String batchId, Map<String, Long> views);
}
