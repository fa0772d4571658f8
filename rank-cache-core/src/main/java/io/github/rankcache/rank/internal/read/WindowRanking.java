package io.github.rankcache.rank.internal.read;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.Ranking;
import io.github.rankcache.rank.internal.read.WindowRead.Result;
import io.github.rankcache.rank.internal.window.Window;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.springframework.util.Assert;

/** The reads of one window of one scope. A large read is made of several slices, so that none holds Redis for long. */
public class WindowRanking implements Ranking {
    private static final int MAX_COUNT = 10_000;
    private static final int LOOK_FURTHER = 1000;
    private static final int PAGE_SLICE = 2001;
    private static final int AMONG_SLICE = 500;

    private final BoardReader board;
    private final String scope;
    private final Window window;

    public WindowRanking(BoardReader board, String scope, Window window) {
        this.board = board;
        this.scope = scope;
        this.window = window;
    }

    @Override
    public List<RankEntry> top(int count) {
        if (!board.details().hasRows()) {
            return page(0, count);
        }
        checkCount("count", count);
        WindowRead request = read("top", 0, count, List.of());
        return entries(request, deadline -> {
            DetailsJoin.Join details = board.startJoin(request);
            Map<String, RankEntry> found = new LinkedHashMap<>();
            long offset = 0;
            for (int further = 0; found.size() < count && offset < count + LOOK_FURTHER; further = 4 * further + 16) {
                int wanted = (int) Math.min(count - found.size() + further, count + LOOK_FURTHER - offset);
                List<RankEntry> page = range(
                        offset, wanted, offset == 0 ? deadline : board.windows().deadline());
                details.apply(page, true, count - found.size()).forEach(entry -> found.putIfAbsent(entry.id(), entry));
                offset = page.size() < wanted ? Long.MAX_VALUE : offset + wanted;
            }
            return found.values();
        });
    }

    @Override
    public List<RankEntry> page(long offset, int count) {
        checkCount("count", count);
        if (offset < 0) {
            throw new IllegalArgumentException("The offset is " + offset + ". Use 0 or more.");
        }
        return joined(read("page", offset, count, List.of()), deadline -> range(offset, count, deadline));
    }

    @Override
    public Optional<RankEntry> find(Object id) {
        return among(List.of(Ids.text(id))).stream().findFirst();
    }

    @Override
    public List<RankEntry> around(Object id, int eachSide) {
        checkCount("eachSide", eachSide);
        List<String> ids = List.of(Ids.text(id));
        WindowRead whole = read("around", 0, eachSide, ids);
        return joined(whole, deadline -> {
            if (2 * eachSide < PAGE_SLICE) {
                return board.windows().read(whole, deadline).entries();
            }
            Result itself = board.windows().read(read("around", 0, 0, ids), deadline);
            long first = Math.max(itself.offset() - eachSide, 0);
            return itself.entries().isEmpty()
                    ? List.of()
                    : range(first, (int) (itself.offset() + eachSide + 1 - first), deadline);
        });
    }

    @Override
    public List<RankEntry> among(Collection<?> ids) {
        Assert.notNull(ids, "The ids are null.");
        checkCount("number of ids", ids.size());
        List<String> distinct = ids.stream().map(Ids::text).distinct().toList();
        return joined(
                read("among", 0, 0, distinct),
                deadline -> ListUtil.partition(distinct, AMONG_SLICE).stream()
                        .flatMap(some -> board.windows().read(read("among", 0, 0, some), deadline).entries().stream())
                        .sorted(Comparator.comparingLong(RankEntry::rank)
                                .thenComparing(
                                        entry -> entry.id().getBytes(StandardCharsets.UTF_8), Arrays::compareUnsigned))
                        .toList());
    }

    @Override
    public OptionalDouble percentile(Object id) {
        WindowRead request = read("percentile", 0, 0, List.of(Ids.text(id)));
        Result found = board.answer(request, deadline -> board.windows().read(request, deadline));
        return found.offset() < 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(100.0 * found.offset() / Math.max(found.size() - 1, 1));
    }

    @Override
    public long size() {
        return board.answer(
                        read("size", 0, 0, List.of()),
                        deadline -> board.windows().read(read("page", 0, 0, List.of()), deadline))
                .size();
    }

    private List<RankEntry> range(long offset, int count, Deadline deadline) {
        if (count <= PAGE_SLICE) {
            return board.windows()
                    .read(read("page", offset, count, List.of()), deadline)
                    .entries();
        }
        // Scores move between slices, so an id may come twice.
        Map<String, RankEntry> found = new LinkedHashMap<>();
        for (int done = 0; done < count; done += PAGE_SLICE) {
            List<RankEntry> slice = range(offset + done, Math.min(PAGE_SLICE, count - done), deadline);
            slice.forEach(entry -> found.putIfAbsent(entry.id(), entry));
            if (slice.size() < PAGE_SLICE) {
                break;
            }
        }
        return List.copyOf(found.values());
    }

    private WindowRead read(String operation, long offset, long count, List<String> ids) {
        return new WindowRead(scope, window, operation, offset, count, ids);
    }

    private List<RankEntry> joined(WindowRead request, Function<Deadline, List<RankEntry>> read) {
        return entries(
                request, deadline -> board.startJoin(request).apply(read.apply(deadline), false, Integer.MAX_VALUE));
    }

    private List<RankEntry> entries(WindowRead request, Function<Deadline, Collection<RankEntry>> read) {
        return board.answer(request, deadline -> new Result(0, 0, List.copyOf(read.apply(deadline))))
                .entries();
    }

    private static void checkCount(String what, int count) {
        if (count < 0 || count > MAX_COUNT) {
            throw new IllegalArgumentException("The " + what + " is " + count + ". Use 0 to " + MAX_COUNT + ".");
        }
    }
}
