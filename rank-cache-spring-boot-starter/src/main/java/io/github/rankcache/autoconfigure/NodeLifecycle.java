package io.github.rankcache.autoconfigure;

import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Node;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/** Starts and stops the node with the application, unless nothing needs Redis yet. */
final class NodeLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {
    private static final Log log = LogFactory.getLog(NodeLifecycle.class);

    /**
     * Above the Redis connection factory (0), and below the host's executors and web server. So they have stopped
     * before the last flush, and Redis is still there for it. See {@link HostExecutors} for those that go on.
     */
    private static final int PHASE = 1000;

    private final NodeStatus status;
    private final List<Feature> features;
    private final HostBeans hostBeans;
    private final RedisDemand demand;
    private final ConfigurableListableBeanFactory beans;
    private volatile boolean running;
    private volatile boolean nodeStarted;
    private volatile boolean closing;

    NodeLifecycle(
            NodeStatus status,
            List<Feature> features,
            HostBeans hostBeans,
            RedisDemand demand,
            ConfigurableListableBeanFactory beans) {
        this.status = status;
        this.features = features;
        this.hostBeans = hostBeans;
        this.demand = demand;
        this.beans = beans;
    }

    @Override
    public void start() {
        if (TasksConfiguration.isInjected(beans)) {
            demand.need();
        }
        demand.whenNeeded(this::startNode);
        running = true;
    }

    private void startNode() {
        hostBeans.resolve();
        status.node().start(features);
        nodeStarted = true;
        status.started(features);
        log.info("Started rank-cache: " + status.summary());
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // The event of a child context comes here too.
        if (event.getApplicationContext() instanceof ConfigurableApplicationContext context
                && context.getBeanFactory().equals(beans)) {
            closing = true;
        }
    }

    @Override
    public void stop() {
        Node node = status.node();
        if (closing && nodeStarted) {
            HostExecutors.awaitIdle(beans, node.settings().shutdownTimeout().dividedBy(4));
        }
        running = false;
        demand.cancel();
        if (nodeStarted) {
            nodeStarted = false;
            node.stop();
        } else {
            node.buffer().close();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
