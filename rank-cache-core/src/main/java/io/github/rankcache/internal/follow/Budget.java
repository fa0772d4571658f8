package io.github.rankcache.internal.follow;

import java.util.List;

/**
 * Shares {@code follow-budget} among the checks of one {@code DataSource}. A check that needs less than an equal part
 * gets all that it needs, and the others divide the rest equally. So a slow check never delays a quick one.
 */
final class Budget {

    private Budget() {}

    /**
     * Returns the largest share of a connection's time that one check may take.
     *
     * @param needs the share that each check would take if it ran as often as it may
     */
    static double largestShare(double budget, List<Double> needs) {
        double left = budget;
        int waiting = needs.size();
        for (double need : needs.stream().sorted().toList()) {
            if (need > left / waiting) {
                return left / waiting;
            }
            left -= need;
            waiting--;
        }
        return 1;
    }
}
