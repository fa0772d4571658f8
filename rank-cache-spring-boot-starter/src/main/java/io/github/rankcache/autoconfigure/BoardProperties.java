package io.github.rankcache.autoconfigure;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;

/**
 * One entry of {@code rankcache.boards}.
 *
 * @param windows Periods to rank over, the default one first: 7d, 24h, 15m, day, week, month, yesterday, last-week,
 *     last-month, all, decay-6h.
 * @param score How the points of an id combine: sum, highest, lowest or latest.
 * @param ties How equal scores are ranked: shared, or first for whoever reached the score first.
 * @param rollUp Whether writes to a scope also reach the board itself.
 * @param scopeColumn Column of the feeding counter's table that names the scope that points from views go to.
 * @param query SQL that the board follows, with the columns id, event_time and optionally points and scope. Without
 *     event_time, it ranks the current points of each id.
 * @param hiddenQuery SQL for the ids that are hidden, with the column id.
 * @param source Name of the RankSource bean that the board follows.
 * @param rebuild When the board is checked against its sources: auto for all the time, a duration, a cron, or none for
 *     only when Redis lacks it.
 * @param details Name of the cache whose rows fill the details of each entry.
 * @param views Name of the counter whose live count is added to the details.
 * @param counts Names of counters whose live counts are added to the details, each under its name.
 * @param localTtl How long top and page may repeat the last answer of this node, such as 1s, or none.
 * @param dataSource Name of the DataSource bean that runs the queries.
 */
@ConfigurationPropertiesSource
record BoardProperties(
        @Nullable List<String> windows,
        @Nullable Score score,
        @Nullable Ties ties,
        @Nullable Boolean rollUp,
        @Nullable String scopeColumn,
        @Nullable String query,
        @Nullable String hiddenQuery,
        @Nullable String source,
        @Nullable String rebuild,
        @Nullable String details,
        @Nullable String views,
        @Nullable List<String> counts,
        @Nullable String localTtl,
        @Nullable String dataSource) {}
