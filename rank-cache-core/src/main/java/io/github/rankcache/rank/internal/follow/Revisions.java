package io.github.rankcache.rank.internal.follow;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.window.Span;
import io.github.rankcache.rank.internal.write.AddPoints;
import io.github.rankcache.rank.internal.write.StoredValue;
import io.github.rankcache.rank.internal.write.WriteBudget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends the differences between the notes and the source in one pass of {@link NewEvents}, an id at a time. */
final class Revisions {

    private static final int MOST_PUT_OFF = 10_000;

    private final AddPoints addPoints;
    private final Generation generation;
    private final Span unread;
    private final Predicate<List<String>> mayPutOff;
    private final Set<List<String>> putOff = new HashSet<>();
    private final List<Tally.Entry> ofOneId = new ArrayList<>();
    private final List<AddPoints.Revision> batch = new ArrayList<>();
    private WriteBudget budget;
    private long corrected;
    private int confirmed;
    private int denied;

    /**
     * Begins a pass.
     *
     * @param unread the seconds that no earlier pass has read, up to the end of this one
     * @param mayPutOff tells whether a scope and id may wait for the next pass
     */
    Revisions(AddPoints addPoints, Generation generation, Span unread, Predicate<List<String>> mayPutOff) {
        this.addPoints = addPoints;
        this.generation = generation;
        this.unread = unread;
        this.mayPutOff = mayPutOff;
        this.budget = addPoints.newBudget(List.of(generation));
    }

    /** Takes an entry whose cell is a second. The notes may reach one second past the end of the pass. */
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

    /**
     * An {@code add} without a time is often a second before or after its row. If the pass ends between the two, the id
     * waits for the next, which sees both.
     */
    private void reviseId() {
        boolean addedAtTheEnd = ofOneId.stream()
                .anyMatch(entry -> entry.cell >= unread.to() - 1 && entry.get(Tally.Side.STORED) != null);
        List<String> id = List.of(ofOneId.get(0).scope, ofOneId.get(0).id);
        ofOneId.removeIf(entry -> entry.cell >= unread.to());
        boolean differs =
                !StoredValue.isSame(generation.score(), total(Tally.Side.STORED, 0), total(Tally.Side.SOURCE, 0));
        if (differs && addedAtTheEnd && putOff.size() < MOST_PUT_OFF && mayPutOff.test(id)) {
            putOff.add(id);
        } else {
            corrected += differs ? 1 : 0;
            judgeAdds();
            revise();
        }
        ofOneId.clear();
    }

    private @Nullable StoredValue total(Tally.Side side, long from) {
        return ofOneId.stream()
                .filter(entry -> entry.cell >= from)
                .flatMap(entry -> Stream.ofNullable(entry.get(side)))
                .reduce((a, b) -> a.combine(generation.score(), b))
                .orElse(null);
    }

    /** Only {@code add} can have noted the unread seconds. The source may have more, from rows without a call. */
    private void judgeAdds() {
        StoredValue added = total(Tally.Side.STORED, unread.from());
        StoredValue given = total(Tally.Side.SOURCE, unread.from() - 1);
        if (added == null) {
            return;
        }
        if (given == null || (generation.score() == Score.SUM && Math.abs(given.score()) < Math.abs(added.score()))) {
            denied++;
        } else {
            confirmed++;
        }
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

    /** Returns the scopes and ids that wait for the next pass. */
    Set<List<String>> putOff() {
        return putOff;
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
