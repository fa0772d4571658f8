package io.github.rankcache.web.internal;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpEntity;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.method.HandlerMethod;

/** Tells a page from the answer of an API, for {@code browsers-only: auto}. */
public final class Answers {

    private Answers() {}

    /**
     * Tells whether an answer is HTML. A 304, or one that has not been written yet, has no content type. It then goes
     * by the controller's method: whether that names a view, or says that it produces HTML.
     */
    public static boolean isHtml(@Nullable String contentType, @Nullable Object handler) {
        if (contentType != null) {
            return namesHtml(contentType);
        }
        if (!(handler instanceof HandlerMethod method)) {
            return false;
        }
        RequestMapping mapping = method.getMethodAnnotation(RequestMapping.class);
        ResolvableType result = ResolvableType.forMethodReturnType(method.getMethod());
        boolean writesBody = method.isVoid()
                || method.hasMethodAnnotation(ResponseBody.class)
                || AnnotatedElementUtils.hasAnnotation(method.getBeanType(), ResponseBody.class)
                || Stream.of(result, result.getGeneric())
                        .anyMatch(type -> HttpEntity.class.isAssignableFrom(type.toClass()));
        return !writesBody || (mapping != null && Stream.of(mapping.produces()).anyMatch(Answers::namesHtml));
    }

    private static boolean namesHtml(String contentType) {
        return StringUtils.startsWithIgnoreCase(contentType, "text/html")
                || StringUtils.startsWithIgnoreCase(contentType, "application/xhtml+xml");
    }
}
