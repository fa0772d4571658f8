package com.example;

import io.github.rankcache.rank.RankService;
import org.springframework.data.domain.Pageable;
import org.springframework.data.web.PagedModel;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
record HotController(RankService ranks) {
    record Card(String title, long views) {}

    @GetMapping("/hot")
    PagedModel<Card> hot(Pageable pageable) {
        return new PagedModel<>(ranks.board("hot-posts").page(pageable).map(entry -> entry.details(Card.class)));
    }

    @GetMapping("/posts/{id}")
    long post(@PathVariable long id) {
        return id;
    }
}
