package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.view.internal.Entry.Question;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A counter's writers: one for each shard on a Cluster, and else one for all, so that callers who wait share a round
 * trip whatever their ids.
 */
final class Writers {
    private final Redis redis;
    private final Figures figures;
    private final List<BatchWriter<Entry>> writers;

    Writers(Setup setup, @Nullable Ledger ledger, BoardFeed feed) {
        this.redis = setup.node().redis();
        this.figures = setup.figures();
        this.writers = setup.keys().shards().stream()
                .limit(redis.isSingleServer() ? 1 : Keys.SHARDS)
                .map(shard -> setup.node()
                        .buffer()
                        .writer(
                                "Writing to counter " + setup.name(),
                                new ViewSink(setup, shard.writers(), ledger, feed),
                                figures.flushes))
                .toList();
    }

    void add(Entry.Write write) {
        if (!writerOf(write.id()).add(write)) {
            figures.bufferFull.increment();
        }
    }

    /** Asks behind everything recorded so far, and waits for the answers. */
    List<Question> ask(Question.Kind kind, Collection<String> ids) {
        Deadline deadline = redis.deadline();
        redis.checkPresent();
        if (figures.flushes.currentFailure().isPresent()) {
            // Questions would pile up behind a batch that Redis keeps refusing.
            deadline.await(flush());
        }
        List<Question> questions =
                ids.stream().map(id -> new Question(kind, id)).toList();
        questions.forEach(question -> writerOf(question.id()).append(question));
        deadline.await(questions.size() == 1 ? writerOf(questions.get(0).id()).flush() : flush());
        return questions;
    }

    CompletableFuture<Void> flush() {
        return Futures.all(writers.stream().map(BatchWriter::flush).toList());
    }

    long size() {
        return writers.stream().mapToLong(BatchWriter::size).sum();
    }

    private BatchWriter<Entry> writerOf(String id) {
        return writers.get(writers.size() == 1 ? 0 : Keys.shardNumber(id));
    }
}
