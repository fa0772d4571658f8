package io.github.rankcache.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random writes, waits, failures and acknowledgements, against plain lists of what was written and what Redis has. */
class OutboxTests {
    private final Outbox<Integer> outbox = new Outbox<>(new ListSink(null, "") {
        @Override
        public void sort(List<Integer> entries) {
            entries.sort(Collections.reverseOrder());
        }
    });

    /** Negative entries are appended. */
    private final List<Integer> written = new ArrayList<>();

    private final List<Integer> applied = new ArrayList<>();
    private final List<CompletableFuture<Boolean>> waits = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void everyWaitEndsAfterItsEntriesAndNothingOvertakesAnAppendedEntry(int seed) {
        Random random = new Random(seed);
        for (int step = 1; step <= 2000; step++) {
            int choice = random.nextInt(40);
            if (choice < 4) {
                flush();
            } else if (choice < 12) {
                acknowledge();
            } else if (choice == 12 && outbox.next() != null) {
                outbox.fail().forEach(wait -> wait.cancel(false));
            } else if (choice == 13) {
                written.add(-step);
                outbox.append(-step);
            } else {
                written.add(step);
                outbox.add(step);
            }
            assertThat(outbox.size()).isEqualTo(written.size() - applied.size());
        }
        flush();
        while (outbox.next() != null) {
            acknowledge();
        }

        assertThat(waits).allMatch(CompletableFuture::isDone);
        assertThat(waits.stream().map(CompletableFuture::join)).containsOnly(true, false);
        assertThat(applied.stream().sorted().toList())
                .isEqualTo(written.stream().sorted().toList());
        assertThat(applied).isNotEqualTo(written);
        IntStream.range(0, written.size())
                .filter(at -> written.get(at) < 0)
                .forEach(at -> assertThat(Set.copyOf(applied.subList(0, applied.indexOf(written.get(at)))))
                        .isEqualTo(Set.copyOf(written.subList(0, at))));
    }

    /** The wait gives false if a batch failed, and throws if it ended before its entries were applied. */
    private void flush() {
        List<Integer> earlier = List.copyOf(written);
        if (outbox.size() > 0) {
            outbox.makeDue();
            waits.add(outbox.whenSent().handle((done, failure) -> {
                assertThat(failure instanceof CancellationException || new HashSet<>(applied).containsAll(earlier))
                        .isTrue();
                return failure == null;
            }));
        }
    }

    private void acknowledge() {
        Batch<Integer> batch = outbox.next();
        if (batch != null) {
            applied.addAll(batch.entries());
            outbox.acknowledge().forEach(wait -> wait.complete(null));
        }
    }
}
