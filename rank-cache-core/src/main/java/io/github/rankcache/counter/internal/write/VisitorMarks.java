package io.github.rankcache.counter.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.settings.NodeSettings;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Finds the marks that decide whether visits count. A mark is the time of a visitor's last counted view of an id.
 *
 * <p>A key for each mark would cost about 160 bytes, so marks are fields of small hashes, which Redis packs. Time is
 * cut into slices of two {@code once-per} periods, and a shard has up to 1,024 hashes for each slice. Every mark within
 * one period of a view is then in the view's own slice or in the nearer of its two neighbours. Once a slice is full,
 * each further mark gets a key of its own.
 */
public final class VisitorMarks {
    private static final int HASHES_PER_SLICE = 1024;

    /** This keeps nearly all hashes within 128 fields, the most that some servers pack. */
    private static final int MARKS_PER_SLICE = 96 * HASHES_PER_SLICE;

    /** In milliseconds; 0 without {@code once-per}. */
    final long oncePer;

    private final long ttl;

    public VisitorMarks(@Nullable Duration oncePer, NodeSettings settings) {
        this.oncePer = oncePer == null ? 0 : oncePer.toMillis();
        // A view from the end of the period may still be on its way when the period is over.
        this.ttl =
                this.oncePer + settings.flushInterval().plus(settings.timeout()).toMillis();
    }

    /** Adds the keys and arguments of {@code marks.lua}, for visits of one period. */
    void addTo(Command command, Shard shard, List<BufferedAmount> visits) {
        long period = visits.get(0).period;
        long slice = Math.floorDiv(period, 2);
        String own = shard.marks(slice);
        String neighbour = shard.marks(period % 2 == 0 ? slice - 1 : slice + 1);
        command.key(own + "size").key(neighbour + "size").arg(oncePer).arg(ttl).arg(MARKS_PER_SLICE);
        visits.forEach(visit -> command.key(shard.seen(visit.visitor, visit.id)));
        MessageDigest digest = VisitorHash.newDigest();
        for (BufferedAmount visit : visits) {
            ByteBuffer bits = ByteBuffer.wrap(digest.digest((visit.visitor + visit.id).getBytes(UTF_8)));
            long field = bits.getLong();
            int hash = Math.floorMod(bits.getInt(), HASHES_PER_SLICE);
            StringJoiner times = new StringJoiner(" ");
            for (long time : visit.times()) {
                times.add(Long.toString(time));
            }
            command.key(own + hash).key(neighbour + hash).arg(field).arg(times.toString());
        }
    }
}
