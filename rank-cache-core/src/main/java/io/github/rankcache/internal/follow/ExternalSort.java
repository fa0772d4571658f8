package io.github.rankcache.internal.follow;

import io.github.rankcache.RankCacheException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts any number of items in bounded memory. What does not fit goes to a temporary file that only this user can read,
 * and that the system deletes with the process. Equal items stay in the order in which they came. For one thread.
 */
public final class ExternalSort<T> implements AutoCloseable {

    /** The most heap that one sort holds on to. */
    public static final long MEMORY = Math.min(Runtime.getRuntime().maxMemory() / 24, 64 << 20);

    private final Comparator<T> order;
    private final Format<T> format;
    private final List<T> buffer = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private @Nullable FileChannel file;
    private long bytes;

    /** How items are kept in the file. */
    public interface Format<T> {

        /** Estimates the heap that an item takes. */
        int bytes(T item);

        void write(T item, DataOutput out) throws IOException;

        T read(DataInput in) throws IOException;
    }

    private record Run(FileChannel file, long start, int size) {}

    private record Head<T>(T item, DataInput rest, int left, long start) {}

    public ExternalSort(Comparator<T> order, Format<T> format) {
        this.order = order;
        this.format = format;
    }

    public void add(T item) {
        buffer.add(item);
        bytes += format.bytes(item);
        if (bytes >= MEMORY) {
            spill();
        }
    }

    /** Hands over every item in order. */
    public void forEach(Consumer<T> action) {
        if (runs.isEmpty()) {
            buffer.sort(order);
            buffer.forEach(action);
            return;
        }
        spill();
        PriorityQueue<Head<T>> heads = new PriorityQueue<>(
                Comparator.<Head<T>, T>comparing(Head::item, order).thenComparingLong(Head::start));
        try {
            for (Run run : runs) {
                DataInput in = new DataInputStream(new BufferedInputStream(stream(run)));
                heads.add(new Head<>(format.read(in), in, run.size() - 1, run.start()));
            }
            for (Head<T> head = heads.poll(); head != null; head = heads.poll()) {
                action.accept(head.item());
                if (head.left() > 0) {
                    heads.add(new Head<>(format.read(head.rest()), head.rest(), head.left() - 1, head.start()));
                }
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private void spill() {
        if (buffer.isEmpty()) {
            return;
        }
        buffer.sort(order);
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("rank-cache", ".sort"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            runs.add(new Run(file, file.position(), buffer.size()));
            DataOutputStream out =
                    new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
            for (T item : buffer) {
                format.write(item, out);
            }
            out.flush();
        } catch (IOException e) {
            throw failed(e);
        }
        buffer.clear();
        bytes = 0;
    }

    /** All runs share the file, so each reads at a position of its own. */
    private static InputStream stream(Run run) {
        return new InputStream() {
            private long position = run.start();

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int read = run.file().read(ByteBuffer.wrap(target, offset, length), position);
                position += Math.max(read, 0);
                return read;
            }
        };
    }

    private static RankCacheException failed(IOException e) {
        return new RankCacheException(
                "Could not use a temporary file. Point java.io.tmpdir to a writable folder: " + e);
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }
}
