package io.github.rankcache.internal.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BudgetTests {

    @Test
    void quickChecksGetWhatTheyNeedAndSlowOnesShareTheRest() {
        assertThat(Budget.largestShare(0.03, List.of(0.5, 0.001, 0.9, 0.003))).isCloseTo(0.013, within(1e-12));
    }

    @Test
    void theSharesNeverAddUpToMoreThanTheBudgetAndWasteNone() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<Double> needs = random.doubles(1 + random.nextInt(30))
                    .map(need -> Math.pow(need, 12))
                    .boxed()
                    .toList();
            double share = Budget.largestShare(0.03, needs);
            double needed = needs.stream().mapToDouble(need -> need).sum();

            assertThat(needs.stream().mapToDouble(need -> Math.min(need, share)).sum())
                    .isCloseTo(Math.min(needed, 0.03), within(1e-12));
        }
    }
}
