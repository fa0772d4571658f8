package io.github.rankcache.sample;

import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.server.ResponseStatusException;

/**
 * The front page, and each category's. The rankings need no Java: {@code home.ftlh} reads them with {@code <@hots>}.
 */
@Controller
class HomeController {
    private static final Set<String> TABS = Set.of("today", "week", "all", "trending");

    private final Posts posts;
    private final Categories categories;
    private final Views views;

    HomeController(Posts posts, Categories categories, ViewCounter counter) {
        this.posts = posts;
        this.categories = categories;
        this.views = counter.views("post");
    }

    @GetMapping({"/", "/categories/{slug}"})
    String home(
            @PathVariable(required = false) @Nullable String slug,
            @RequestParam(defaultValue = "week") String tab,
            Model model) {
        if (!TABS.contains(tab)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND);
        }
        if (slug != null) {
            model.addAttribute("category", categories.get(slug));
        }
        Collection<Post> latest = posts.latest(slug);
        List<String> ids = latest.stream().map(post -> Long.toString(post.id())).toList();
        model.addAllAttributes(Map.of("tab", tab, "latest", latest, "views", views.counts(ids)));
        return "home";
    }
}
