package io.github.rankcache.sample;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;

/** A post's page, read from Redis. Nothing here counts a view: {@code rankcache.views.post.path} does. */
@Controller
class PostController {
    private final Posts posts;
    private final Comments comments;
    private final Tags tags;
    private final PreloadedCache<Author> authors;
    private final Views views;
    private final Board hotPosts;

    PostController(
            Posts posts, Comments comments, Tags tags, PreloadRegistry caches, ViewCounter counter, RankService ranks) {
        this.posts = posts;
        this.comments = comments;
        this.tags = tags;
        this.authors = caches.cache("author", Author.class);
        this.views = counter.views("post");
        this.hotPosts = ranks.board("hot-posts");
    }

    @GetMapping("/posts/{id}")
    ModelAndView read(@PathVariable long id) {
        Post post = posts.get(id);
        ModelAndView page = new ModelAndView("post")
                .addObject("post", post)
                .addObject("views", views.count(id))
                .addObject("tags", tags.of(id))
                .addObject("related", posts.related(post))
                .addObject("comments", comments.recent(post));
        authors.get(post.author()).ifPresent(author -> page.addObject("author", author));
        standing(post).ifPresent(standing -> page.addObject("standing", standing));
        return page;
    }

    private Optional<RankEntry> standing(Post post) {
        try {
            return hotPosts.find(post.id());
        } catch (RankCacheException redisIsAway) {
            // Caches and counts fall back to SQL by themselves. A ranking cannot, so the page does without it.
            return Optional.empty();
        }
    }

    @PostMapping("/posts/{id}/comments")
    ModelAndView comment(@PathVariable long id, @RequestParam String handle, @RequestParam String body) {
        Optional<String> problem = Draft.problem("name", handle, 40).or(() -> Draft.problem("comment", body, 2_000));
        if (problem.isPresent()) {
            ModelAndView page =
                    read(id).addAllObjects(Map.of("problem", problem.get(), "handle", handle, "body", body));
            page.setStatus(HttpStatus.BAD_REQUEST);
            return page;
        }
        comments.add(posts.get(id), handle.strip(), body.strip());
        return new ModelAndView("redirect:/posts/{id}#comments");
    }

    @PostMapping("/posts/{id}/comments/{commentId}/delete")
    String deleteComment(@PathVariable long id, @PathVariable long commentId) {
        comments.delete(posts.get(id), commentId);
        return "redirect:/posts/{id}#comments";
    }
}
