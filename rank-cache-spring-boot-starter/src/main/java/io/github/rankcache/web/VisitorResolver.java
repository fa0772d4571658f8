package io.github.rankcache.web;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * Says who made a request that {@code rankcache.views.<name>.path} or {@code RequestViews} counts. Define it as a bean
 * to replace the default, which is the principal's name, or else the client's address and the {@code User-Agent}.
 */
@FunctionalInterface
public interface VisitorResolver {
    /**
     * Names the visitor. For {@code path}, it is called on the request's thread once the application has handled the
     * request, when the response may already be committed. If it throws, the view is not counted and the response is
     * unaffected.
     *
     * @param request a request that is about to be counted
     * @return any text that tells visitors apart, of which only a hash reaches Redis; or null to count the view without
     *     a visitor
     */
    @Nullable
    String resolve(HttpServletRequest request);
}
