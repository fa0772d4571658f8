package io.github.rankcache.internal.follow;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.job.ExclusiveJob;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.sql.ConnectionLimit;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two nodes whose checks only hold a connection. The tests count passes, and time none. */
class PacerTests {

    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    private final NodeSettings.Builder settings = NodeSettings.builder(TestRedis.namespace())
            .timeout(Duration.ofSeconds(20))
            .followInterval(Duration.ofMillis(20));

    private Node node() {
        return nodes.start(settings, TestRedis.shared().connectionFactory());
    }

    private static AtomicInteger check(
            Node node, String name, Duration holds, boolean callsBean, AtomicInteger passes) {
        Pacer.Pace pace = node.pacer().pace(name, () -> ConnectionLimit.NONE, callsBean);
        ExclusiveJob job = node.jobs().exclusive(name, name, new Activity(node.clock()), run -> {
            if (!pace.takeTurn(run)) {
                return false;
            }
            pace.run(
                    run,
                    () -> run.holdingConnection(() -> {
                        run.pause(holds);
                        return new Pacer.Found(passes.incrementAndGet());
                    }));
            return true;
        });
        var unused = job.start(Duration.ofHours(1));
        pace.start(() -> true, job::wake);
        node.pacer().start();
        return passes;
    }

    @Test
    void aSlowCheckAndABeanWaitOnAllNodesAndDelayNoQuickOne() {
        settings.followBudget(0.002);
        AtomicInteger slow = new AtomicInteger();
        AtomicInteger bean = new AtomicInteger();
        AtomicInteger quick = new AtomicInteger();
        for (Node node : List.of(node(), node())) {
            check(node, "slow", Duration.ofMillis(200), false, slow);
            check(node, "bean", Duration.ZERO, true, bean);
            check(node, "quick", Duration.ZERO, false, quick);
        }

        // The first passes may be slow only because the JVM is cold.
        eventually().until(() -> slow.get() == 3);
        int before = quick.get();
        eventually().until(() -> quick.get() >= before + 2);

        assertThat(slow).hasValue(3);
        assertThat(bean).hasValue(1);
    }

    @Test
    void everyCheckIsDueOnceRedisHasLostData() {
        Node node = node();
        AtomicInteger bean = check(node, "bean", Duration.ofMillis(2), true, new AtomicInteger());
        eventually().until(() -> bean.get() == 1);

        node.pacer().checkEverything();

        eventually().until(() -> bean.get() == 2);
    }
}
