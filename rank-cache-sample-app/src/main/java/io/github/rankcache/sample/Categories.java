package io.github.rankcache.sample;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import java.util.Collection;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.web.server.ResponseStatusException;

/** Reads a cache that is defined by a row of {@code cache_preload} instead of YAML. */
@Service
class Categories {
    private static final List<String> MENU = List.of("kitchen", "garden", "workshop", "outdoors");

    private final PreloadedCache<Category> cache;

    Categories(PreloadRegistry caches) {
        this.cache = caches.cache("offcuts-category", Category.class);
    }

    Collection<Category> all() {
        return cache.getAll(MENU).values();
    }

    Category get(String slug) {
        return all().stream()
                .filter(category -> category.slug().equals(slug))
                .findFirst()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
    }
}
