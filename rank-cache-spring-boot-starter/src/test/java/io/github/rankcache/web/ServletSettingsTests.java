package io.github.rankcache.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Import;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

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

    @Test
    void anIdThatIsInvalidForOneCounterLeavesTheOthersCounting() {
        host.withPropertyValues(
                        "rankcache.views.a.path=/{id}/*/*",
                        "rankcache.views.b.path=/*/{id}/*",
                        "rankcache.views.c.path=/*/*/{id}")
                .run(context -> {
                    Filter filter =
                            context.getBean(FilterRegistrationBean.class).getFilter();
                    filter.doFilter(
                            new MockHttpServletRequest("GET", "/1/" + "x".repeat(513) + "/1"),
                            new MockHttpServletResponse(),
                            new MockFilterChain());

                    ViewCounter counter = context.getBean(ViewCounter.class);
                    assertThat(counter.views("a").count(1)).isEqualTo(1);
                    assertThat(counter.views("c").count(1)).isEqualTo(1);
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

    @ParameterizedTest
    @ValueSource(strings = {"/detail?id={id}", "/posts/{id}?tab=1", "/posts/{slug}"})
    void aPathThatCannotNameTheIdPointsToRequestViews(String path) {
        host.withPropertyValues("rankcache.views.post.path=" + path)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("rankcache.views.post.path", path, "RequestViews.record"));
    }

    @ParameterizedTest
    @CsvSource({
        "/p?sts/{id}, false",
        "/posts/{id:(?=1)[0-9]+?}, false",
        "/posts/{id}/**, false",
        "/#/posts/{id}, true",
        "https://blog.example/posts/{id}, true"
    })
    void aQuestionMarkMayBeAWildcardAndAWholeUrlIsRefused(String path, boolean refused) {
        host.withPropertyValues("rankcache.views.post.path=" + path).run(context -> {
            if (refused) {
                assertThat(context).getFailure().rootCause().hasMessageContaining("would count nothing");
            } else {
                assertThat(context).hasNotFailed();
            }
        });
    }

    @Test
    void theResolverSeesAUserThatAnInterceptorKeepsInAThreadLocal() {
        host.withUserConfiguration(SignInByInterceptor.class).run(context -> {
            MockMvc mvc = MockMvcBuilders.webAppContextSetup(context)
                    .addFilter(context.getBean(FilterRegistrationBean.class).getFilter())
                    .build();
            for (String user : List.of("first", "second", "second")) {
                mvc.perform(MockMvcRequestBuilders.get("/posts/1").header("User", user));
            }

            assertThat(context.getBean(ViewCounter.class).views("post").count(1))
                    .isEqualTo(2);
        });
    }

    @EnableWebMvc
    @Import(RequestCountingContract.Pages.class)
    static class SignInByInterceptor implements WebMvcConfigurer, HandlerInterceptor, VisitorResolver {
        private static final ThreadLocal<String> user = new ThreadLocal<>();

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(this);
        }

        @Override
        public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
            user.set(request.getHeader("User"));
            return true;
        }

        @Override
        public void afterCompletion(
                HttpServletRequest request, HttpServletResponse response, Object handler, Exception failure) {
            user.remove();
        }

        @Override
        public String resolve(HttpServletRequest request) {
            return user.get();
        }
    }

    @Test
    void requestViewsNeedsNoWebServerAndRefusesAWrongNameOrIdEvenFromARobot() {
        Hosts.minimal().withPropertyValues("rankcache.views.post=").run(context -> {
            RequestViews views = context.getBean(RequestViews.class);
            MockHttpServletRequest robot = new MockHttpServletRequest();
            robot.addHeader("User-Agent", "Googlebot/2.1");

            views.record("post", 1, new MockHttpServletRequest());

            assertThat(context.getBean(ViewCounter.class).views("post").count(1))
                    .isEqualTo(1);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> views.record("pots", 1, robot))
                    .withMessageContaining("Known: post");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> views.record("post", 1.5, robot))
                    .withMessageContaining("The id is");
        });
    }

    @Test
    void aServletApplicationNeedsNeitherSpringMvcNorWebFlux() {
        host.withClassLoader(
                        new FilteredClassLoader("org.springframework.web.servlet", "org.springframework.web.reactive"))
                .run(context -> assertThat(context)
                        .hasBean("rankCacheViewCountingFilter")
                        .hasSingleBean(RequestViews.class)
                        .doesNotHaveBean("rankCacheVisitorInterceptor")
                        .doesNotHaveBean(ReactiveRequestViews.class));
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
