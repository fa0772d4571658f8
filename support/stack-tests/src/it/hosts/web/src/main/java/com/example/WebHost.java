package com.example;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseBody;

/** Nothing here asks for the library until the first request, and its tables exist only once Flyway has run. */
@SpringBootApplication
public class WebHost {

    record Post(long id, String title) {}

    public static void main(String[] args) {
        SpringApplication.run(WebHost.class, args);
        System.out.println("> ready");
    }

    @Controller
    static class Pages {
        private final PreloadedCache<Post> posts;

        Pages(PreloadRegistry caches) {
            posts = caches.cache("post", Post.class);
        }

        @GetMapping("/posts/{id}")
        ResponseEntity<Post> post(@PathVariable long id) {
            return ResponseEntity.of(posts.get(id));
        }

        @GetMapping("/")
        String hot() {
            return "hot";
        }

        @GetMapping("/thread")
        @ResponseBody
        String thread() {
            return Thread.currentThread().toString();
        }
    }
}
