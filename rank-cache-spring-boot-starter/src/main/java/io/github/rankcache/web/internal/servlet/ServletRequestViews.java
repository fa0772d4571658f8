package io.github.rankcache.web.internal.servlet;

import io.github.rankcache.internal.monitor.FailureLog;
import io.github.rankcache.web.RequestViews;
import io.github.rankcache.web.VisitorResolver;
import io.github.rankcache.web.internal.Answers;
import io.github.rankcache.web.internal.CountingRules;
import io.github.rankcache.web.internal.CountingRules.View;
import io.github.rankcache.web.internal.Visitors;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the visitor of a servlet request, and records its views. */
public final class ServletRequestViews implements RequestViews {

    /** By name, since Spring MVC is optional. */
    private static final String HANDLER = "org.springframework.web.servlet.HandlerMapping.bestMatchingHandler";

    private final CountingRules rules;
    private final VisitorResolver visitors;
    private final FailureLog failures = new FailureLog("Counting a request");

    /** Without a resolver, the visitor is the principal, or else the address and the User-Agent. */
    public ServletRequestViews(CountingRules rules, @Nullable VisitorResolver visitors) {
        this.rules = rules;
        this.visitors = visitors != null ? visitors : ServletRequestViews::defaultVisitor;
    }

    private static String defaultVisitor(HttpServletRequest request) {
        Principal principal = request.getUserPrincipal();
        return principal != null && Visitors.isUser(principal)
                ? Visitors.user(principal)
                : Visitors.guest(request.getRemoteAddr(), request::getHeader);
    }

    @Override
    public void record(String counter, Object id, HttpServletRequest request) {
        List<View> views = rules.byName(counter, id, request::getHeader);
        if (!views.isEmpty()) {
            prepare(views, request, () -> null).run();
        }
    }

    /** Finds the visitor now, and returns the action that records the views. Neither step throws. */
    Runnable prepare(List<View> views, HttpServletRequest request, Supplier<@Nullable String> contentType) {
        Object handler = request.getAttribute(HANDLER);
        String visitor;
        try {
            visitor = visitors.resolve(request);
        } catch (RuntimeException e) {
            failures.failed(e);
            return () -> {};
        }
        return () -> {
            try {
                views.stream()
                        .filter(view -> view.counts(() -> Answers.isHtml(contentType.get(), handler)))
                        .forEach(view -> view.record(visitor));
                failures.succeeded();
            } catch (RuntimeException e) {
                failures.failed(e);
            }
        };
    }
}
