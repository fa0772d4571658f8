package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.cache.internal.definition.CacheDefinition;
import io.github.rankcache.cache.internal.definition.CacheType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers the rows of one key into its value. */
public final class ValueBuilder {
    private final CacheDefinition definition;
    private final @Nullable Set<ByteBuffer> members;
    private List<byte[]> parts = List.of();
    private boolean ambiguous;

    public ValueBuilder(CacheDefinition definition) {
        this.definition = definition;
        this.members = definition.type() == CacheType.SET ? new HashSet<>() : null;
    }

    /** Returns false if the key holds one row, and has it already. */
    public boolean add(StoredValue row) {
        if (parts.isEmpty()) {
            parts = definition.type().isCollection() ? new ArrayList<>() : row.parts();
        } else if (!definition.type().isCollection()) {
            ambiguous |= !Arrays.deepEquals(parts.toArray(), row.parts().toArray());
            return false;
        }
        if (definition.type().isCollection() && parts.size() < definition.maxElements()) {
            byte[] element = row.parts().get(0);
            if (members == null || members.add(ByteBuffer.wrap(element))) {
                parts.add(element);
            }
        }
        return true;
    }

    /** Tells whether the key holds one row, and was given two that differ. It then has no value. */
    public boolean isAmbiguous() {
        return ambiguous;
    }

    public StoredValue build() {
        return ambiguous ? StoredValue.NONE : new StoredValue(parts);
    }
}
