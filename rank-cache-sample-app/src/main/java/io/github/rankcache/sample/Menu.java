package io.github.rankcache.sample;

import java.util.Collection;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ModelAttribute;

/** Gives every page of the blog its menu, and the error page too. */
@ControllerAdvice(annotations = Controller.class)
class Menu {
    private final Categories categories;

    Menu(Categories categories) {
        this.categories = categories;
    }

    @ModelAttribute("categories")
    Collection<Category> categories() {
        return categories.all();
    }
}
