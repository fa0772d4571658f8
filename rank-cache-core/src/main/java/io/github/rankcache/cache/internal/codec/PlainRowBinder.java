package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.internal.support.BindableRow;
import java.util.Map;

/** Binds a map that no cache made. It keeps no mapper, since it has no node whose end would free that. */
public final class PlainRowBinder implements BindableRow.PlainBinder {
    @Override
    public Object apply(Map<String, Object> row, Class<?> type) {
        return new Codecs(null, null).decoder(type).bind(row);
    }
}
