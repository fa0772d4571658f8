package io.github.rankcache.view.internal;

import static java.util.stream.Collectors.groupingBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.view.internal.Entry.Question;
import java.util.ArrayList;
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
    private final List<ViewSink> sinks;
    private final List<BatchWriter<Entry>> writers;

    Writers(Setup setup, @Nullable Ledger ledger, BoardFeed feed) {
        this.redis = setup.node().redis();
        this.figures = setup.figures();
        this.sinks = setup.keys().shards().stream()
                .limit(redis.isSingleServer() ? 1 : Keys.SHARDS)
                .map(shard -> new ViewSink(setup, shard.writers(), ledger, feed))
                .toList();
        this.writers = sinks.stream()
                .map(sink -> setup.node().buffer().writer("Writing to counter " + setup.name(), sink, figures.flushes))
                .toList();
    }

    /** Returns false, and counts the drop, if the buffer stays full. */
    boolean add(Entry.Write write) {
        boolean taken = writerOf(write.id()).add(write);
        if (!taken) {
            figures.bufferFull.increment();
        }
        return taken;
    }

    /**
     * Asks behind everything recorded so far, and waits for the answers; or ahead of it, while Redis refuses writes.
     */
    List<Question> ask(Question.Kind kind, Collection<String> ids) {
        Deadline deadline = redis.deadline();
        redis.checkPresent();
        try {
            if (figures.flushes.currentFailure().isPresent()) {
                // Questions would pile up behind a batch that Redis keeps refusing.
                deadline.await(flush());
            }
            List<Question> questions = questions(kind, ids);
            questions.forEach(question -> writerOf(question.id()).append(question));
            deadline.await(
                    questions.size() == 1 ? writerOf(questions.get(0).id()).flush() : flush());
            return questions;
        } catch (RankCacheException e) {
            if (!Redis.isRefusal(e)) {
                throw e;
            }
            List<Question> questions = questions(kind, ids);
            deadline.await(Futures.all(
                    questions.stream()
                            .collect(groupingBy(question -> sinks.get(indexOf(question.id()))))
                            .entrySet()
                            .stream()
                            .map(some -> some.getKey().answer(some.getValue()))
                            .toList()));
            return questions;
        }
    }

    private static List<Question> questions(Question.Kind kind, Collection<String> ids) {
        List<Question> questions = new ArrayList<>(ids.size());
        ids.forEach(id -> questions.add(new Question(kind, id)));
        return questions;
    }

    CompletableFuture<Void> flush() {
        return Futures.each(writers, BatchWriter::flush);
    }

    long size() {
        return writers.stream().mapToLong(BatchWriter::size).sum();
    }

    private BatchWriter<Entry> writerOf(String id) {
        return writers.get(indexOf(id));
    }

    private int indexOf(String id) {
        return writers.size() == 1 ? 0 : Keys.shardNumber(id);
    }
}
