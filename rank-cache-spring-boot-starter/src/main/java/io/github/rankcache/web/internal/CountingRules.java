package io.github.rankcache.web.internal;

import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.support.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.PathContainer;

/** Decides which views a request stands for, in the same way for servlets and for WebFlux. */
public final class CountingRules {

    private static final Log log = LogFactory.getLog(CountingRules.class);

    /** Those of browsers, then Turbo's. Inertia uses {@code Purpose}. */
    private static final List<String> PURPOSE_HEADERS =
            List.of("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz", "X-Sec-Purpose");

    /** htmx and Next.js send these with a prefetch only. */
    private static final List<String> PREFETCH_HEADERS =
            List.of("HX-Preloaded", "Next-Router-Prefetch", "X-Middleware-Prefetch");

    private static final Pattern LATER_RANGE = Pattern.compile("(?i) *bytes *= *(?:-|0*[1-9])");

    /**
     * The rules of one counter, and the two ways to give it an id and a visitor.
     *
     * @param recorder waits for room when the buffer is full
     * @param nonBlockingRecorder drops the view instead
     */
    public record Counter(
            @Nullable CountedPath path,
            UserAgentRule userAgents,
            BiConsumer<Object, @Nullable String> recorder,
            BiConsumer<Object, @Nullable String> nonBlockingRecorder) {}

    /** A view that lacks only its visitor and, if it is not from a browser, a look at the answer. */
    public record View(Counter counter, String id, boolean unlessHtml) {

        public boolean counts(BooleanSupplier answerIsHtml) {
            return !unlessHtml || !answerIsHtml.getAsBoolean();
        }

        public void record(@Nullable String visitor) {
            counter.recorder().accept(id, visitor);
        }

        public void recordWithoutBlocking(@Nullable String visitor) {
            counter.nonBlockingRecorder().accept(id, visitor);
        }
    }

    /** The headers of a request. */
    public interface Headers {
        @Nullable
        String first(String name);
    }

    private final Names<Counter> counters;
    private final List<Counter> withPath;

    public CountingRules(Map<String, Counter> counters) {
        this.counters = new Names<>("counter", counters);
        this.withPath = counters.values().stream()
                .filter(counter -> counter.path() != null)
                .toList();
    }

    public boolean hasPaths() {
        return !withPath.isEmpty();
    }

    /** Returns the views that a request will be if it succeeds. It never throws for what a client sent. */
    public List<View> byPath(String method, Supplier<PathContainer> path, Headers headers) {
        List<View> views = new ArrayList<>(1);
        PathContainer parsed = null;
        for (Counter counter : withPath) {
            try {
                parsed = parsed == null ? path.get() : parsed;
                String id = counter.path() == null ? null : counter.path().idOf(method, parsed);
                if (id != null) {
                    views.addAll(viewsOf(counter, Ids.text(id), headers));
                }
            } catch (IllegalArgumentException notAnId) {
                log.debug("A request's path holds no valid id", notAnId);
            }
        }
        return views;
    }

    /**
     * Returns the view that the application has named, or none if the request does not count.
     *
     * @throws IllegalArgumentException for an unknown counter or an invalid id, whoever made the request
     */
    public List<View> byName(String counter, Object id, Headers headers) {
        return viewsOf(counters.get(counter), Ids.text(id), headers);
    }

    public static boolean isSuccess(int status) {
        return status / 100 == 2 || status == 304;
    }

    private static List<View> viewsOf(Counter counter, String id, Headers headers) {
        UserAgentRule.Counts counts = counter.userAgents().verdict(headers.first(HttpHeaders.USER_AGENT));
        return counts == UserAgentRule.Counts.NEVER || isPrefetch(headers) || continuesDownload(headers)
                ? List.of()
                : List.of(new View(counter, id, counts == UserAgentRule.Counts.UNLESS_HTML));
    }

    private static boolean isPrefetch(Headers headers) {
        for (String header : PURPOSE_HEADERS) {
            String value = headers.first(header);
            String purpose = value == null ? "" : value.toLowerCase(Locale.ROOT);
            if (purpose.contains("prefetch") || purpose.contains("preview")) {
                return true;
            }
        }
        return PREFETCH_HEADERS.stream().anyMatch(header -> headers.first(header) != null);
    }

    private static boolean continuesDownload(Headers headers) {
        String range = headers.first(HttpHeaders.RANGE);
        return range != null && LATER_RANGE.matcher(range).lookingAt();
    }
}
