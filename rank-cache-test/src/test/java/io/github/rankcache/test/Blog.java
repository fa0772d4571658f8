package io.github.rankcache.test;

import io.github.rankcache.cache.PreloadHandler;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** An application with JPA, and in application.yml one of everything. */
@SpringBootConfiguration
@EnableAutoConfiguration
class Blog {
    record Card(long id, String title) {}

    @Entity(name = "Post")
    static class Post {
        @Id
        long id;

        String title;
        boolean hidden;

        @Column(updatable = false)
        long viewCount;

        @Column(updatable = false)
        long commentCount;

        Post() {}

        Post(long id, String title) {
            this.id = id;
            this.title = title;
        }
    }

    @Entity(name = "Comment")
    static class Comment {
        @Id
        long id;

        long postId;

        /** Whole seconds, so that the database rounds the present up half of the time. */
        @Column(columnDefinition = "timestamp(0) default current_timestamp")
        java.time.LocalDateTime createdAt = java.time.LocalDateTime.now(java.time.ZoneId.systemDefault());

        Comment() {}

        Comment(long id, long postId) {
            this.id = id;
            this.postId = postId;
        }
    }

    @Bean
    PreloadHandler<Card> titles(EntityManager entities) {
        return () -> entities.createQuery("from Post", Post.class)
                .getResultStream()
                .map(post -> new Card(post.id, post.title));
    }
}
