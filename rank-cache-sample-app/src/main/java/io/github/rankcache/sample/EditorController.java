package io.github.rankcache.sample;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;

/** Writing, scheduling and editing. The demo has no accounts, which is why it listens on loopback only. */
@Controller
class EditorController {
    private final Posts posts;
    private final Publisher publisher;
    private final Categories categories;
    private final Tags tags;

    EditorController(Posts posts, Publisher publisher, Categories categories, Tags tags) {
        this.posts = posts;
        this.publisher = publisher;
        this.categories = categories;
        this.tags = tags;
    }

    @GetMapping("/write")
    ModelAndView write() {
        return new ModelAndView("editor", Map.of("draft", Draft.EMPTY, "scheduled", publisher.scheduled()));
    }

    @PostMapping("/write")
    ModelAndView create(Draft draft, @RequestParam String category, @RequestParam int delaySeconds) {
        Optional<String> problem = draft.problem();
        if (problem.isPresent()) {
            ModelAndView page = write().addObject("chosenCategory", category).addObject("chosenDelay", delaySeconds);
            return refuse(page, draft, problem.get());
        }
        Duration delay = Duration.ofSeconds(Math.max(delaySeconds, 0));
        long id = publisher.create(draft, categories.get(category), delay);
        return new ModelAndView(delay.isZero() ? "redirect:/posts/" + id : "redirect:/write#scheduled");
    }

    @PostMapping("/scheduled/{id}/discard")
    String discard(@PathVariable long id) {
        publisher.discard(id);
        return "redirect:/write#scheduled";
    }

    @GetMapping("/posts/{id}/edit")
    ModelAndView edit(@PathVariable long id) {
        Post post = posts.get(id);
        Draft draft = new Draft(post.title(), post.summary(), post.body(), String.join(", ", tags.of(id)));
        return new ModelAndView("editor", Map.of("draft", draft, "post", post));
    }

    @PostMapping("/posts/{id}/edit")
    ModelAndView save(@PathVariable long id, Draft draft) {
        Optional<String> problem = draft.problem();
        if (problem.isPresent()) {
            return refuse(edit(id), draft, problem.get());
        }
        posts.edit(posts.get(id), draft);
        return new ModelAndView("redirect:/posts/{id}");
    }

    private static ModelAndView refuse(ModelAndView page, Draft draft, String problem) {
        page.setStatus(HttpStatus.BAD_REQUEST);
        return page.addObject("draft", draft).addObject("problem", problem);
    }
}
