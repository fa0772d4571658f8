package io.github.rankcache.rank.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.rankcache.RankCacheException;
import java.util.function.Supplier;

/** Remembers recent answers, a bounded number of entries in all, to repeat when a read fails. */
final class LastAnswers {
    private static final int MAX_ENTRIES = 50_000;

    private final Cache<WindowReader.Read, WindowReader.Slice> answers = Caffeine.newBuilder()
            .maximumWeight(MAX_ENTRIES)
            .<WindowReader.Read, WindowReader.Slice>weigher(
                    (read, slice) -> 2 + read.ids().size() + slice.entries().size())
            .executor(Runnable::run)
            .build();

    WindowReader.Slice answer(WindowReader.Read question, Supplier<WindowReader.Slice> read) {
        try {
            WindowReader.Slice answer = read.get();
            answers.put(question, answer);
            return answer;
        } catch (RankCacheException e) {
            WindowReader.Slice last = answers.getIfPresent(question);
            if (last == null) {
                throw e;
            }
            return last;
        }
    }
}
