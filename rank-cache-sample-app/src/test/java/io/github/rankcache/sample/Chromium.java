package io.github.rankcache.sample;

import io.github.rankcache.localredis.ChildProcess;
import io.github.rankcache.localredis.Machine;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium and its driver, both from {@code PATH}. Nothing is downloaded. */
record Chromium(ChildProcess chromedriver, RemoteWebDriver page) implements AutoCloseable {
    static Chromium start() throws IOException {
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--hide-scrollbars",
                "--user-data-dir=" + Machine.tempFolder("chromium"),
                // Its own names it as headless, and such views are not counted.
                "--user-agent=" + Blog.BROWSER));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        Map<String, Object> options = Map.of("binary", onPath("chromium").toString(), "args", flags);
        int port = Machine.freePort();
        ChildProcess driver = new ChildProcess(List.of(onPath("chromedriver").toString(), "--port=" + port));
        driver.awaitLine("started successfully");
        URI address = URI.create("http://" + Machine.LOOPBACK + ":" + port);
        return new Chromium(
                driver,
                new RemoteWebDriver(address.toURL(), new ImmutableCapabilities("goog:chromeOptions", options), false));
    }

    private static Path onPath(String program) {
        return Machine.onPath(program).orElseThrow(() -> new IllegalStateException(program + " is not on PATH"));
    }

    @Override
    public void close() {
        try (chromedriver) {
            page.quit();
        }
    }
}
