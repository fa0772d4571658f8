package io.github.rankcache.web.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.view.Views;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** The requests that one counter counts. */
public final class CountedPath {
    /** Crawlers, assistants, link previews and monitors. Cubot makes phones. */
    private static final String ROBOTS = "(?<!cu)bot|crawl|spider|slurp|scrap|archiver|preview|headless|lighthouse"
            + "|facebookexternalhit|meta-external|whatsapp/|embedly|iframely|mastodon|cardyb|vkshare"
            + "|chatgpt|claude-|anthropic|perplexity|mistralai|cohere-ai|googleother|google-|-google|feedfetcher"
            + "|pingdom|statuscake|site24x7|kube-probe|healthcheck|\\+https?://";

    private static final Pattern ID_VARIABLE = Pattern.compile("\\{(id[:}]|\\*id})");

    /** Only so much of the header is searched, which bounds the time that a pattern can take. */
    private static final int MAX_USER_AGENT = 512;

    private final Views views;
    private final PathPattern pattern;
    private final String method;
    private final @Nullable Pattern ignored;

    /** Reads the settings under {@code prefix}, such as {@code rankcache.views.post.}. Null is the default. */
    public CountedPath(
            String prefix, Views views, String path, @Nullable String method, @Nullable String ignoreUserAgents) {
        this.views = views;
        this.pattern = pattern(prefix + "path", path);
        this.method = method(prefix + "method", Objects.requireNonNullElse(method, "GET"));
        this.ignored = ignored(prefix + "ignore-user-agents", Objects.requireNonNullElse(ignoreUserAgents, ROBOTS));
    }

    private static PathPattern pattern(String property, String path) {
        String fix = "Write it as in @GetMapping, with the variable {id}: /posts/{id}.";
        if (!ID_VARIABLE.matcher(path).find()) {
            throw new InvalidSettingException(property, Names.quote(path) + " does not name {id}.", fix);
        }
        try {
            return PathPatternParser.defaultInstance.parse(path.startsWith("/") ? path : "/" + path);
        } catch (PatternParseException e) {
            throw new InvalidSettingException(
                    property, Names.quote(path) + " is not a path pattern: " + e.getMessage(), fix);
        }
    }

    private static String method(String property, String text) {
        String method = text.toUpperCase(Locale.ROOT);
        if (Arrays.stream(HttpMethod.values()).noneMatch(known -> known.matches(method))) {
            throw new InvalidSettingException(
                    property, Names.quote(text) + " is not an HTTP method.", "Use one method, such as GET or POST.");
        }
        return method;
    }

    private static @Nullable Pattern ignored(String property, String expression) {
        try {
            return expression.equalsIgnoreCase("none") ? null : Pattern.compile(expression, Pattern.CASE_INSENSITIVE);
        } catch (PatternSyntaxException e) {
            throw new InvalidSettingException(
                    property,
                    Names.quote(expression) + " is not a regular expression: " + e.getDescription() + ".",
                    "Use one such as bot|spider, or none.");
        }
    }

    Views views() {
        return views;
    }

    boolean hasMethodOf(HttpServletRequest request) {
        return method.equals(request.getMethod());
    }

    /** Returns the id that a request views, or null if it does not count. */
    @Nullable
    String idOf(HttpServletRequest request, PathContainer path) {
        PathPattern.PathMatchInfo match = pattern.matchAndExtract(path);
        return match == null || isIgnored(request.getHeader(HttpHeaders.USER_AGENT))
                ? null
                : match.getUriVariables().get("id");
    }

    private boolean isIgnored(@Nullable String userAgent) {
        return ignored != null
                && userAgent != null
                && ignored.matcher(userAgent)
                        .region(0, Math.min(userAgent.length(), MAX_USER_AGENT))
                        .find();
    }
}
