package io.github.rankcache.web.internal.servlet;

import io.github.rankcache.web.internal.CountingRules;
import io.github.rankcache.web.internal.CountingRules.View;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The views of a request that is being handled, kept in one of its attributes.
 *
 * <p>A login filter shows the principal only to the code behind it, and may come after {@link ViewCountingFilter}. So
 * {@link VisitorInterceptor} and {@link VisitorFilter} sit right in front of the handler, and the first of the three to
 * see the request come back finds the visitor.
 */
final class PendingViews implements AsyncListener {

    static final String ATTRIBUTE = PendingViews.class.getName();

    private final List<View> views;
    private final ServletRequestViews recorder;
    private final HttpServletResponse response;
    private volatile @Nullable Runnable record;

    PendingViews(List<View> views, ServletRequestViews recorder, HttpServletResponse response) {
        this.views = views;
        this.recorder = recorder;
        this.response = response;
    }

    /** Finds the visitor, if the request may yet count and that has not been done. */
    static void findVisitor(HttpServletRequest request) {
        if (request.getAttribute(ATTRIBUTE) instanceof PendingViews pending
                && pending.record == null
                && (request.isAsyncStarted() || CountingRules.isSuccess(pending.response.getStatus()))) {
            pending.record = pending.recorder.prepare(pending.views, request, pending.response::getContentType);
        }
    }

    void recordIfSucceeded() {
        Runnable prepared = record;
        if (prepared != null && CountingRules.isSuccess(response.getStatus())) {
            prepared.run();
        }
    }

    @Override
    public void onComplete(AsyncEvent event) {
        recordIfSucceeded();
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
