package io.github.rankcache.rank.internal.write;

import io.github.rankcache.internal.write.Sink;
import io.github.rankcache.rank.internal.definition.Score;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The points that one id earned within one second. Every kind of score is kept, each with its time, since the stored
 * layout decides which one counts.
 */
public final class Points implements BoardWrite {
    final String scope;
    final String id;
    final long second;

    /** Which script of its batch carries it. A retry must split the batch as the first attempt did. */
    int script;

    /** Orders the calls of this node where that matters across scopes, and is otherwise 0. */
    long call;

    private double sum;
    private double highest;
    private double lowest;
    private double latest;
    private long lastGainAt;
    private long highestAt;
    private long lowestAt;
    private long latestAt;

    /** Creates the entry of one event. */
    public Points(String scope, String id, long millis, double points) {
        this.scope = scope;
        this.id = id;
        this.second = millis / 1000;
        this.sum = Score.round(checked(points));
        this.highest = sum;
        this.lowest = sum;
        this.latest = sum;
        this.lastGainAt = sum > 0 ? millis : 0;
        this.highestAt = millis;
        this.lowestAt = millis;
        this.latestAt = millis;
    }

    /** Returns an event's time as it is stored. Anything before 1970 counts as its first moment. */
    public static long millis(Instant at) {
        return at.isBefore(Instant.EPOCH) ? 0 : at.toEpochMilli();
    }

    public static double checked(double points) {
        if (Double.isNaN(points) || Math.abs(points) > 0x1p53) {
            throw new IllegalArgumentException("The points are " + points + ". Use a number from -2^53 to 2^53.");
        }
        return points;
    }

    /** Merges the points of a single later call. */
    void absorb(Points later) {
        double points = later.latest;
        long millis = later.latestAt;
        sum = Score.round(sum + points);
        if (points > 0 && millis > lastGainAt) {
            lastGainAt = millis;
        }
        if (points > highest || (points == highest && millis < highestAt)) {
            highest = points;
            highestAt = millis;
        }
        if (points < lowest || (points == lowest && millis < lowestAt)) {
            lowest = points;
            lowestAt = millis;
        }
        if (millis >= latestAt) {
            call = later.call;
            latest = points;
            latestAt = millis;
        }
    }

    /** Returns the same points as of another time. */
    Points movedTo(long millis) {
        Points moved = new Points(scope, id, millis, latest);
        moved.sum = sum;
        moved.highest = highest;
        moved.lowest = lowest;
        moved.lastGainAt = lastGainAt > 0 ? millis : 0;
        return moved;
    }

    @Override
    public int bytes() {
        return 104 + Sink.bytesOf(id) + Sink.bytesOf(scope);
    }

    StoredValue stored(Score score) {
        return switch (score) {
            case SUM -> new StoredValue(score.flip(sum), lastGainAt);
            case HIGHEST -> new StoredValue(score.flip(highest), highestAt);
            case LOWEST -> new StoredValue(score.flip(lowest), lowestAt);
            case LATEST -> new StoredValue(score.flip(latest), latestAt);
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Points that && second == that.second && id.equals(that.id) && scope.equals(that.scope);
    }

    @Override
    public int hashCode() {
        return (id.hashCode() * 8191 + scope.hashCode()) * 127 + (int) second;
    }
}
