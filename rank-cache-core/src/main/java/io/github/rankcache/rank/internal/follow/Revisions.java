package io.github.rankcache.rank.internal.follow;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.window.Span;
import io.github.rankcache.rank.internal.write.AddPoints;
import io.github.rankcache.rank.internal.write.StoredValue;
import io.github.rankcache.rank.internal.write.WriteBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends the differences between the notes and the source in one pass of {@link NewEvents}, an id at a time. */
final class Revisions {

    private final AddPoints addPoints;
    private final Generation generation;
    private final Span unread;
    private final List<Tally.Entry> ofOneId = new ArrayList<>();
    private final List<AddPoints.Revision> batch = new ArrayList<>();
    private WriteBudget budget;
    private long corrected;
    private int confirmed;
    private int denied;

    /** {@code unread} are the settled seconds that no earlier pass has read. */
    Revisions(AddPoints addPoints, Generation generation, Span unread) {
        this.addPoints = addPoints;
        this.generation = generation;
        this.unread = unread;
        this.budget = addPoints.newBudget(List.of(generation));
    }

    /** Takes an entry whose cell is a second. The entries go on past the settled seconds, up to the present. */
    void add(Tally.Entry entry) {
        if (!ofOneId.isEmpty()
                && !(ofOneId.get(0).id.equals(entry.id) && ofOneId.get(0).scope.equals(entry.scope))) {
            reviseId();
        }
        ofOneId.add(entry);
    }

    void finish() {
        if (!ofOneId.isEmpty()) {
            reviseId();
        }
        send();
    }

    private void reviseId() {
        long end = generation.score() == Score.SUM ? bestEnd() : unread.to();
        ofOneId.removeIf(entry -> entry.cell >= end);
        StoredValue noted = total(Tally.Side.STORED);
        StoredValue given = total(Tally.Side.SOURCE);
        corrected += StoredValue.isSame(generation.score(), noted, given) ? 0 : 1;
        // Only add can have noted the unread seconds. The source may have more, from rows without a call.
        if (ofOneId.stream().anyMatch(entry -> unread.contains(entry.cell) && entry.get(Tally.Side.STORED) != null)) {
            boolean undone =
                    generation.score() == Score.SUM ? Math.abs(score(given)) < Math.abs(score(noted)) : given == null;
            denied += undone ? 1 : 0;
            confirmed += undone ? 0 : 1;
        }
        revise();
        ofOneId.clear();
    }

    /**
     * An {@code add} without a time is often a second or two from its row, and the settled seconds may end between the
     * two. So an id is revised up to the first later second at which its calls and its rows agree best.
     */
    private long bestEnd() {
        long best = unread.to();
        double difference = 0;
        double smallest = Double.MAX_VALUE;
        for (Tally.Entry entry : ofOneId) {
            if (entry.cell >= unread.to()) {
                smallest = Math.min(smallest, Math.abs(difference));
            }
            difference =
                    Score.round(difference + score(entry.get(Tally.Side.SOURCE)) - score(entry.get(Tally.Side.STORED)));
            if (entry.cell >= unread.to() && Math.abs(difference) < smallest) {
                best = entry.cell + 1;
            }
        }
        return best;
    }

    private static double score(@Nullable StoredValue value) {
        return value == null ? 0 : value.score();
    }

    private @Nullable StoredValue total(Tally.Side side) {
        return ofOneId.stream()
                .flatMap(entry -> Stream.ofNullable(entry.get(side)))
                .reduce((a, b) -> a.combine(generation.score(), b))
                .orElse(null);
    }

    /** An id's revisions may cancel out, so they go into one script unless there are very many. */
    private void revise() {
        boolean fits = true;
        for (Tally.Entry entry : ofOneId) {
            StoredValue noted = entry.get(Tally.Side.STORED);
            StoredValue wanted = entry.get(Tally.Side.SOURCE);
            if (!StoredValue.isSame(generation.score(), noted, wanted)) {
                batch.add(new AddPoints.Revision(entry.scope, entry.id, entry.cell, noted, wanted));
                fits = budget.fits(entry.scope, entry.cell);
                if (!fits && batch.size() >= 100) {
                    send();
                }
            }
        }
        if (!fits) {
            send();
        }
    }

    private void send() {
        if (!batch.isEmpty()) {
            Futures.join(addPoints.revise(generation, batch));
            batch.clear();
            budget = addPoints.newBudget(List.of(generation));
        }
    }

    /** Returns the number of ids whose points changed. */
    long corrected() {
        return corrected;
    }

    boolean sawAdds() {
        return confirmed + denied > 0;
    }

    boolean undidMostAdds() {
        return denied > confirmed;
    }
}
