package io.github.rankcache.sample;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The blog as a reader uses it, in a real browser. It leaves pictures of each page in {@code target/screenshots}. */
@Tag("full")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrowserTests {
    private static Blog blog;
    private static Chromium chromium;
    private static RemoteWebDriver page;

    @BeforeAll
    static void start() throws IOException {
        blog = Blog.start();
        chromium = Chromium.start();
        page = chromium.page();
    }

    @AfterAll
    static void stop() {
        if (chromium != null) {
            chromium.close();
        }
        blog.close();
    }

    private static WebElement find(String selector) {
        return page.findElement(By.cssSelector(selector));
    }

    private static void type(String field, String text) {
        find("[name=" + field + "]").clear();
        find("[name=" + field + "]").sendKeys(text);
    }

    /** Clicks, and waits for the next page. */
    private static void follow(String selector) {
        page.executeScript("window.left = true");
        find(selector).click();
        eventually().ignoreExceptionsInstanceOf(WebDriverException.class).until(() ->
                (Boolean) page.executeScript("return !window.left && document.readyState == 'complete'"));
    }

    private static void resize(int width, int height) {
        page.manage().window().setSize(new Dimension(width, height));
        long frame = (Long) page.executeScript("return outerHeight - innerHeight");
        page.manage().window().setSize(new Dimension(width, height + (int) frame));
    }

    @Order(1)
    @ParameterizedTest
    @ValueSource(ints = {360, 1280})
    void everyPageFitsTheScreen(int width) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "screenshots"));
        Map<String, String> pages = Map.of(
                "home", "/",
                "category", "/categories/workshop?tab=trending",
                "post", "/posts/9",
                "write", "/write",
                "status", "/status");
        for (Map.Entry<String, String> each : pages.entrySet()) {
            resize(width, 900);
            page.get(blog.url(each.getValue()));
            assertThat(page.executeScript("return document.documentElement.scrollWidth"))
                    .as(each.getKey())
                    .isEqualTo((long) width);
            resize(width, Math.min(find("body").getSize().getHeight(), 2_400));
            Files.write(folder.resolve(each.getKey() + "-" + width + ".png"), page.getScreenshotAs(OutputType.BYTES));
        }
        resize(1280, 900);
    }

    @Test
    void commentsLiftAPostAndStayTextAndADeletionDropsIt() {
        page.get(blog.url("/categories/outdoors?tab=all"));
        assertThat(find("#hot li:nth-child(2)").getText()).startsWith("2").contains("Patch a jacket");
        follow("#hot li:nth-child(2) .title");
        String markup = "<img src=x onerror=\"document.title='run'\"><b>bold</b>";
        for (int i = 0; i < 2; i++) {
            type("body", markup);
            type("handle", "reader");
            follow("#comments .button");
        }
        assertThat(find(".comment p").getText()).isEqualTo(markup);
        assertThat(page.findElements(By.cssSelector(".comment p *"))).isEmpty();

        follow(".sections [aria-current]");
        follow(".tabs [href$=all]");
        assertThat(find("#hot li").getText()).startsWith("1").contains("Patch a jacket", "10 comments");
        assertThat(find("#hot li:nth-child(2) .rank").getText()).isEqualTo("2");

        follow("#hot .title");
        follow(".comment .quiet");
        page.get(blog.url("/categories/outdoors?tab=all"));
        assertThat(find("#hot li:nth-child(2) .rank").getText()).isEqualTo("1");
    }

    @Test
    void reloadIsNotASecondView() {
        page.get(blog.url("/posts/7"));
        assertThat(find("#views").getText()).isEqualTo("3,540 views");
        for (int i = 0; i < 3; i++) {
            page.navigate().refresh();
        }

        assertThat(find("#views").getText()).isEqualTo("3,541 views");
    }

    @Test
    void editShowsAtOnce() {
        page.get(blog.url("/posts/2"));
        follow(".byline .push");
        type("title", "A sharp chisel by lunchtime");
        follow("#editor .button");
        assertThat(find("h1").getText()).isEqualTo("A sharp chisel by lunchtime");

        follow(".brand");
        assertThat(find("#hot").getText()).contains("A sharp chisel by lunchtime");
    }

    @Test
    void scheduledPostAppearsWhenItsTimeComes() {
        page.get(blog.url("/write"));
        Map.of("title", "Worth the wait", "summary", "In short.", "body", "At length.")
                .forEach(BrowserTests::type);
        find("[name=delaySeconds] [value='10']").click();
        follow("#editor .button");
        assertThat(find("#scheduled").getText()).contains("Worth the wait");

        eventually().pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
            page.get(blog.url("/"));
            assertThat(find("#latest .title").getText()).isEqualTo("Worth the wait");
        });
    }
}
