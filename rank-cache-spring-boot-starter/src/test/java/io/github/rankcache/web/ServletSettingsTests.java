package io.github.rankcache.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import jakarta.servlet.Filter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

class ServletSettingsTests {
    private final WebApplicationContextRunner host = new WebApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(DataRedisAutoConfiguration.class, RankCacheAutoConfiguration.class))
            .withPropertyValues(TestRedis.shared().propertyValues())
            .withPropertyValues(
                    "rankcache.namespace=" + TestRedis.namespace(),
                    "rankcache.timeout=20s",
                    "rankcache.views.post.once-per=1h",
                    "rankcache.views.post.path=/posts/{id}");

    @Test
    void hostsResolverNamesTheVisitorAndItsFailureSparesTheResponse() {
        VisitorResolver byDevice = request -> request.getHeader("Device").substring("device-".length());
        host.withBean(VisitorResolver.class, () -> byDevice).run(context -> {
            Filter filter = context.getBean(FilterRegistrationBean.class).getFilter();
            for (String device : List.of("device-1", "device-1", "device-2", "bad")) {
                MockHttpServletRequest request = new MockHttpServletRequest("GET", "/posts/1");
                request.addHeader("Device", device);
                filter.doFilter(request, new MockHttpServletResponse(), new MockFilterChain());
            }

            assertThat(context.getBean(ViewCounter.class).views("post").count(1))
                    .isEqualTo(2);
        });
    }

    @ParameterizedTest
    @CsvSource({"path, /posts/{slug}", "path, /posts/{id}/{", "method, FETCH", "ignore-user-agents, bot("})
    void wrongSettingStopsStartUp(String key, String value) {
        host.withPropertyValues("rankcache.views.post." + key + "=" + value)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith("rankcache.views.post." + key + ": \"" + value + "\""));
    }

    @Test
    void workerWithoutServletsCanShareTheSettings() {
        Hosts.minimal()
                .withClassLoader(new FilteredClassLoader("jakarta.servlet", "org.springframework.web"))
                .withPropertyValues("rankcache.views.post.path=/posts/{id}")
                .run(context -> assertThat(context)
                        .hasSingleBean(ViewCounter.class)
                        .doesNotHaveBean("rankCacheViewCountingFilter"));
    }
}
