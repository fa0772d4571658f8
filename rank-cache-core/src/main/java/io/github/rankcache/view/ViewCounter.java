package io.github.rankcache.view;

import java.util.Set;

public interface ViewCounter {
    Views views(String name);

    Set<String> names();

    void flush();
}
