package io.github.rankcache.web.internal;

import io.github.rankcache.internal.FailureLog;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.view.Views;
import io.github.rankcache.web.VisitorResolver;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.util.ServletRequestPathUtils;

/** Records a view once a request has succeeded. It never changes a response. */
public final class ViewCountingFilter extends OncePerRequestFilter {
    private static final List<String> PURPOSE_HEADERS = List.of("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz");

    private final List<CountedPath> paths;
    private final VisitorResolver visitors;
    private final FailureLog failures = new FailureLog("Counting a request");

    private record View(Views views, String id) {}

    /** Creates the filter. Without a resolver, the visitor is the principal, or else address and User-Agent. */
    public ViewCountingFilter(List<CountedPath> paths, @Nullable VisitorResolver visitors) {
        this.paths = List.copyOf(paths);
        this.visitors = visitors != null ? visitors : ViewCountingFilter::defaultVisitor;
    }

    private static String defaultVisitor(HttpServletRequest request) {
        Principal principal = request.getUserPrincipal();
        return principal != null
                ? "user " + principal.getName()
                : "guest " + request.getRemoteAddr() + " " + request.getHeader(HttpHeaders.USER_AGENT);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        List<View> views = viewsOf(request);
        chain.doFilter(request, response);
        if (views.isEmpty() || !(request.isAsyncStarted() || succeeded(response))) {
            return;
        }
        try {
            // Now, even for an asynchronous request: the principal is known only on this thread.
            String visitor = visitors.resolve(request);
            Runnable record = () -> views.forEach(view -> view.views().record(view.id(), visitor));
            if (request.isAsyncStarted()) {
                request.getAsyncContext().addListener(new OnSuccess(response, record));
            } else {
                record.run();
            }
            failures.succeeded();
        } catch (RuntimeException e) {
            failures.failed(e);
        }
    }

    private List<View> viewsOf(HttpServletRequest request) {
        List<View> views = new ArrayList<>();
        try {
            PathContainer path = pathOf(request);
            for (CountedPath counted : paths) {
                String id = counted.hasMethodOf(request) ? counted.idOf(request, path) : null;
                if (id != null && !isPrefetch(request)) {
                    views.add(new View(counted.views(), Ids.text(id)));
                }
            }
        } catch (IllegalArgumentException notAnId) {
            logger.debug("A request's path holds no valid id", notAnId);
        }
        return views;
    }

    /** Returns the path that Spring MVC matches, and leaves the request as it was. */
    private static PathContainer pathOf(HttpServletRequest request) {
        RequestPath cached = (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
        try {
            return ServletRequestPathUtils.parseAndCache(request).pathWithinApplication();
        } finally {
            ServletRequestPathUtils.setParsedRequestPath(cached, request);
        }
    }

    private static boolean isPrefetch(HttpServletRequest request) {
        for (String header : PURPOSE_HEADERS) {
            String purpose = String.valueOf(request.getHeader(header)).toLowerCase(Locale.ROOT);
            if (purpose.contains("prefetch") || purpose.contains("preview")) {
                return true;
            }
        }
        return false;
    }

    private static boolean succeeded(HttpServletResponse response) {
        return response.getStatus() / 100 == 2 || response.getStatus() == HttpServletResponse.SC_NOT_MODIFIED;
    }

    /** Waits for the status of an asynchronous request. */
    private record OnSuccess(HttpServletResponse response, Runnable action) implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            if (succeeded(response)) {
                action.run();
            }
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            // The status at completion decides.
        }

        @Override
        public void onError(AsyncEvent event) {
            // The status at completion decides.
        }
    }
}
