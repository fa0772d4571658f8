package com.example;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;

@Entity
class Post {
    @Id
    @GeneratedValue
    Long id;

    String title;

    @Column(updatable = false)
    long viewCount;

    Post() {}

    Post(String title) {
        this.title = title;
    }
}
