package io.github.rankcache.sample;

import io.github.rankcache.localredis.LocalRedis;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;

/**
 * Makes the demo run anywhere; a real application needs none of this. It starts a private Redis unless one is
 * configured. And as the database is new at each start, it gives each run a namespace of its own.
 */
class DemoRedis implements ApplicationContextInitializer<GenericApplicationContext> {
    private static final Log log = LogFactory.getLog(DemoRedis.class);

    @Override
    public void initialize(GenericApplicationContext context) {
        Map<String, Object> properties = new HashMap<>();
        properties.put(
                "demo.namespace", "offcuts-" + UUID.randomUUID().toString().substring(0, 8));
        // Or DemoCleanup would wait a minute for a Redis that has gone.
        properties.put("spring.data.redis.timeout", "5s");
        boolean configured = context.getEnvironment().containsProperty("spring.data.redis.host")
                || Binder.get(context.getEnvironment())
                        .bind("spring.data.redis", Bindable.mapOf(String.class, Object.class))
                        .isBound();
        if (!configured) {
            LocalRedis redis = LocalRedis.start();
            log.info("No Redis is configured, so a private one runs on port " + redis.port() + " until exit");
            properties.put("spring.data.redis.host", redis.host());
            properties.put("spring.data.redis.port", redis.port());
            context.registerBean("privateRedis", DisposableBean.class, () -> redis::close);
        }
        context.getEnvironment().getPropertySources().addLast(new MapPropertySource("demo", properties));
    }
}
