package io.github.rankcache.autoconfigure;

import freemarker.core.Environment;
import freemarker.template.TemplateDirectiveBody;
import freemarker.template.TemplateDirectiveModel;
import freemarker.template.TemplateException;
import freemarker.template.TemplateModel;
import freemarker.template.TemplateModelException;
import freemarker.template.utility.DeepUnwrap;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.monitor.FailureLog;
import io.github.rankcache.internal.support.Text;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.Ranking;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code <@hots board="hot-posts" size=7>}: gives its body the top of a board as {@code results}, or as the loop
 * variable that the template names. With {@code details}, ids that have no row are left out and take no rank. A board
 * that cannot be read gives no entries, so the rest of the page still shows.
 */
final class HotsDirective implements TemplateDirectiveModel {
    static final String NAME = "hots";

    private static final String RESULTS = "results";
    private static final List<String> PARAMETERS = List.of("board", "size", "window", "scope");
    private static final int DEFAULT_SIZE = 10;

    private final Supplier<RankService> ranks;
    private final FailureLog failures = new FailureLog("Reading a board for <@hots>");

    HotsDirective(Supplier<RankService> ranks) {
        this.ranks = ranks;
    }

    @Override
    @SuppressWarnings("rawtypes") // FreeMarker's signature
    public void execute(
            Environment environment,
            Map parameters,
            TemplateModel[] loopVariables,
            @Nullable TemplateDirectiveBody body)
            throws TemplateException, IOException {
        TemplateModel results;
        try {
            results = environment
                    .getObjectWrapper()
                    .wrap(read(given(parameters)).stream()
                            .map(HotsDirective::asHash)
                            .toList());
        } catch (IllegalArgumentException e) {
            throw new TemplateModelException("<@hots>: " + e.getMessage(), e);
        }
        if (body == null) {
            return;
        }
        if (loopVariables.length > 0) {
            loopVariables[0] = results;
            body.render(environment.getOut());
            return;
        }
        Environment.Namespace variables = environment.getCurrentNamespace();
        TemplateModel hidden = variables.get(RESULTS);
        variables.put(RESULTS, results);
        try {
            body.render(environment.getOut());
        } finally {
            if (hidden == null) {
                variables.remove(RESULTS);
            } else {
                variables.put(RESULTS, hidden);
            }
        }
    }

    /** Leaves out what is missing or empty, so that {@code scope=category!} means the whole board without one. */
    private static Map<String, Object> given(Map<?, ?> parameters) throws TemplateModelException {
        Map<String, Object> given = new HashMap<>();
        for (Map.Entry<?, ?> parameter : parameters.entrySet()) {
            String name = parameter.getKey().toString();
            if (!PARAMETERS.contains(name)) {
                throw new IllegalArgumentException("There is no parameter " + Text.quote(name) + ". Known: "
                        + String.join(", ", PARAMETERS) + ".");
            }
            Object value = parameter.getValue() instanceof TemplateModel model ? DeepUnwrap.unwrap(model) : null;
            // A number that is written or computed in a template is a BigDecimal, even when it is whole.
            if (value instanceof BigDecimal number) {
                value = number.stripTrailingZeros().toPlainString();
            }
            if (value != null && !value.equals("")) {
                given.put(name, value);
            }
        }
        return given;
    }

    private List<RankEntry> read(Map<String, Object> given) {
        Object name = given.get("board");
        if (name == null) {
            throw new IllegalArgumentException(
                    "It needs a board. Known: " + String.join(", ", ranks.get().names()) + ".");
        }
        Object scope = given.get("scope");
        Object window = given.get("window");
        Board whole = ranks.get().board(name.toString());
        Board board = scope == null ? whole : whole.scope(scope);
        Ranking ranking = window == null ? board : board.window(window.toString());
        try {
            List<RankEntry> entries = ranking.top(size(given.getOrDefault("size", DEFAULT_SIZE)));
            failures.succeeded();
            return entries;
        } catch (RankCacheException e) {
            failures.failed(e);
            return List.of();
        }
    }

    private static int size(Object size) {
        try {
            return Integer.parseInt(size.toString().strip());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("The size " + Text.quote(size) + " is not a whole number.", e);
        }
    }

    /**
     * Whether a record reads as {@code entry.id} or as {@code entry.id()} depends on the host's FreeMarker settings.
     */
    private static Map<String, Object> asHash(RankEntry entry) {
        return Map.of("rank", entry.rank(), "id", entry.id(), "score", entry.score(), "details", entry.details());
    }
}
