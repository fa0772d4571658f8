package io.github.rankcache.sample;

import io.github.rankcache.actuate.RankCacheEndpoint;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.ModelAndView;

/** Draws what {@code /actuator/rankcache} reports. */
@Controller
class StatusController {
    private final RankCacheEndpoint endpoint;

    StatusController(RankCacheEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    @GetMapping("/status")
    ModelAndView status() {
        return new ModelAndView("status", "report", endpoint.report());
    }
}
