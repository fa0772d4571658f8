package io.github.rankcache.cache.internal.reload;

import io.github.rankcache.cache.internal.codec.StoredValue;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.internal.follow.ExternalSort;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A data key with a row or a whole value, or with {@link StoredValue#NONE} if no row is known for it.
 *
 * @param parts as {@link CacheKeys#partsToKeep} gave them
 */
record Item(int slot, String key, String parts, StoredValue value) {
    private static final int OBJECT_BYTES = 150;
    private static final int BYTES_PER_ARRAY = 24;

    /** Brings the items of each key together, and the keys of each slot, so that they share a script. */
    static ExternalSort<Item> sort() {
        return new ExternalSort<>(Comparator.comparingInt(Item::slot).thenComparing(Item::key), new Format());
    }

    Item with(StoredValue other) {
        return new Item(slot, key, parts, other);
    }

    private static final class Format implements ExternalSort.Format<Item> {
        @Override
        public int bytes(Item item) {
            int bytes = OBJECT_BYTES + 2 * (item.key().length() + item.parts().length());
            for (byte[] part : item.value().parts()) {
                bytes += BYTES_PER_ARRAY + part.length;
            }
            return bytes;
        }

        @Override
        public void write(Item item, DataOutput out) throws IOException {
            out.writeShort(item.slot());
            out.writeUTF(item.key());
            out.writeUTF(item.parts());
            out.writeInt(item.value().parts().size());
            for (byte[] part : item.value().parts()) {
                out.writeInt(part.length);
                out.write(part);
            }
        }

        @Override
        public Item read(DataInput in) throws IOException {
            Item item = new Item(in.readShort(), in.readUTF(), in.readUTF(), StoredValue.NONE);
            int size = in.readInt();
            List<byte[]> value = new ArrayList<>(size);
            while (value.size() < size) {
                byte[] part = new byte[in.readInt()];
                in.readFully(part);
                value.add(part);
            }
            return item.with(new StoredValue(value));
        }
    }
}
