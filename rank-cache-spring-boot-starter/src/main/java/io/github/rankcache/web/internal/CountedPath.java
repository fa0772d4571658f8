package io.github.rankcache.web.internal;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.support.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** A counter's {@code path} and {@code method}. */
public final class CountedPath {

    private static final Pattern ID_VARIABLE = Pattern.compile("\\{(id[:}]|\\*id})");

    /** A question mark alone is a wildcard, or part of a variable's regular expression. */
    private static final Pattern QUERY = Pattern.compile("\\?[\\w.-]+=");

    /** The pattern as written, and then with or without a trailing slash. */
    private final List<PathPattern> patterns;

    private final String method;

    /** Reads the settings under {@code prefix}, such as {@code rankcache.views.post.}. The default method is GET. */
    public CountedPath(String prefix, String path, @Nullable String method) {
        this.patterns = patterns(prefix + "path", path);
        this.method = method(prefix + "method", Objects.requireNonNullElse(method, "GET"));
    }

    private static List<PathPattern> patterns(String property, String path) {
        String fix = "Write it as in @GetMapping, with the variable {id}: /posts/{id}. If the id is not in the path,"
                + " remove this property and call RequestViews.record (in WebFlux, ReactiveRequestViews) in the controller.";
        if (QUERY.matcher(path).find()) {
            throw new InvalidSettingException(
                    property, Text.quote(path) + " has a query string, which is no part of a request's path.", fix);
        }
        if (!ID_VARIABLE.matcher(path).find()) {
            throw new InvalidSettingException(property, Text.quote(path) + " does not name {id}.", fix);
        }
        if (path.contains("://") || path.contains("#/")) {
            throw new InvalidSettingException(
                    property,
                    Text.quote(path)
                            + " would count nothing: a request's path has neither the host nor the part after #.",
                    fix);
        }
        String written = path.startsWith("/") ? path : "/" + path;
        try {
            PathPattern pattern = PathPatternParser.defaultInstance.parse(written);
            if (written.matches(".*(\\*\\*|\\{\\*[^/]*})")) {
                return List.of(pattern); // it takes in all the rest, and nothing may follow it
            }
            String twin = written.endsWith("/") ? written.substring(0, written.length() - 1) : written + "/";
            return List.of(pattern, PathPatternParser.defaultInstance.parse(twin));
        } catch (PatternParseException e) {
            throw new InvalidSettingException(
                    property, Text.quote(path) + " is not a path pattern: " + e.getMessage(), fix);
        }
    }

    private static String method(String property, String text) {
        String method = text.toUpperCase(Locale.ROOT);
        if (Arrays.stream(HttpMethod.values()).noneMatch(known -> known.matches(method))) {
            throw new InvalidSettingException(
                    property, Text.quote(text) + " is not an HTTP method.", "Use one method, such as GET or POST.");
        }
        return method;
    }

    /** Returns the id in a request's path, or null if the request does not match. */
    @Nullable
    String idOf(String requestMethod, PathContainer path) {
        if (method.equals(requestMethod)) {
            for (PathPattern pattern : patterns) {
                PathPattern.PathMatchInfo match = pattern.matchAndExtract(path);
                if (match != null) {
                    return match.getUriVariables().get("id");
                }
            }
        }
        return null;
    }
}
