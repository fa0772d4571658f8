package io.github.rankcache.internal.write;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionOperations;

class BatchWriterTests {
    private final Node node = new Node(
            NodeSettings.builder(TestRedis.namespace())
                    .maxBuffered(3)
                    .timeout(Duration.ofMillis(200))
                    .build(),
            TestRedis.shared().connectionFactory(),
            Clock.systemUTC(),
            TransactionOperations.withoutTransaction());
    private final List<Batch<String>> sent = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<Void>> replies = new CopyOnWriteArrayList<>();
    private final BatchWriter<String> writer = node.buffer().writer("Writing", new Sink<>() {
        @Override
        public int bytes(String entry) {
            return Sink.bytesOf(entry);
        }

        @Override
        public Predicate<String> newBatchLimit() {
            return entry -> true;
        }

        @Override
        public CompletableFuture<?> send(Batch<String> batch) {
            CompletableFuture<Void> reply = new CompletableFuture<>();
            sent.add(batch);
            replies.add(reply);
            return reply;
        }
    });

    /** Ends the buffer's timer. Stopping the node would wait for the batches that nobody answers. */
    @AfterEach
    void close() {
        node.redis().close();
    }

    @Test
    void aFailedBatchIsSentAgainUnchangedBeforeAnythingNewer() {
        writer.add("a");
        CompletableFuture<Void> flush = writer.flush();
        writer.add("b");
        replies.get(0).completeExceptionally(new CancellationException());
        assertThat(flush).isCompletedExceptionally();

        eventually().until(() -> replies.size() == 2);
        replies.get(1).complete(null);
        eventually().until(() -> replies.size() == 3);
        replies.get(2).complete(null);
        assertThat(sent)
                .extracting(batch -> batch.sequence() + "" + batch.entries())
                .containsExactly("1[a]", "1[a]", "2[b]");
        eventually().until(() -> node.buffer().size() == 0);
    }

    @Test
    void writesGoOnMergingWhileCallersWaitForABatchThatIsRefused() {
        for (int i = 0; i < 10; i++) {
            assertThat(writer.offer("a")).isTrue();
            CompletableFuture<Void> read = writer.flush();
            eventually().until(() -> {
                replies.forEach(reply -> reply.completeExceptionally(new CancellationException()));
                return read.isCompletedExceptionally();
            });
        }
        assertThat(writer.size()).isEqualTo(2);

        CompletableFuture<Long> unsentAfterFlush = writer.flush().thenApply(done -> writer.size());
        eventually().until(() -> {
            replies.forEach(reply -> reply.complete(null));
            return unsentAfterFlush.isDone();
        });
        assertThat(unsentAfterFlush).isCompletedWithValue(0L);
    }

    @Test
    void callersWhoWaitShareTheNextBatchAndAppendsKeepTheirPlace() {
        writer.add("first");
        CompletableFuture<Void> first = writer.flush();
        writer.add("a");
        writer.append("barrier");
        List<CompletableFuture<Void>> later = List.of(writer.flush(), writer.flush());
        writer.force("a");
        replies.get(0).complete(null);
        assertThat(first).isCompleted();
        assertThat(later).noneMatch(CompletableFuture::isDone);

        replies.get(1).complete(null);
        assertThat(later).allMatch(CompletableFuture::isDone);
        eventually().until(() -> sent.size() == 3);
        assertThat(sent)
                .extracting(Batch::entries)
                .containsExactly(List.of("first"), List.of("a", "barrier"), List.of("a"));
    }

    @Test
    void aFullBufferRefusesANewEntryUntilRedisAnswers() {
        assertThat(Stream.of("a", "b", "c", "d").map(writer::add)).containsExactly(true, true, true, false);
        eventually().until(() -> {
            replies.forEach(reply -> reply.complete(null));
            return writer.size() == 0;
        });
        assertThat(writer.offer("d")).isTrue();
        assertThat(sent.stream().flatMap(batch -> batch.entries().stream())).contains("a", "b", "c");
    }
}
