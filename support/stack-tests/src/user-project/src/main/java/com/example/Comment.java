package com.example;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.time.Instant;

@Entity
class Comment {
    @Id
    @GeneratedValue
    Long id;

    @ManyToOne
    Post post;

    Instant createdAt = Instant.now();

    Comment() {}

    Comment(Post post) {
        this.post = post;
    }
}
