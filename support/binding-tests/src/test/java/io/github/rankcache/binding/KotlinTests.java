package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

class KotlinTests extends BindingTestBase {

    @Test
    void missingAndNullColumnsTakeTheirDefaults() {
        assertThat(selected("'Tea' title, cast(null as int) stars", Note.class))
                .isEqualTo(new Note(1, "Tea", false, 3, "tea", null, List.of("none")));
        assertThat(selected("'tea' title", AllDefaults.class)).isEqualTo(new AllDefaults(1, "tea"));
        assertThat(selected("'x' other", Renamed.class)).isEqualTo(new Renamed(1, "untitled"));
        assertThat(selected("0 c32", Wide.class))
                .extracting("c1", "c31", "c32", "c33")
                .containsExactly(1, 31, 0, 33);
    }

    @Test
    void givenValuesReplaceTheDefaults() {
        Note note = new Note(1, "Tea", true, 0, "t", LocalDate.of(2024, 3, 1), List.of());

        assertThat(selected(
                        "'Tea' title, true is_top, 0 stars, 't' slug, date '2024-03-01' born, '[]' tags", Note.class))
                .isEqualTo(note);
        assertThat(handled(note, Note.class)).isEqualTo(note);
        assertThat(selected("'tea' headline", Renamed.class)).isEqualTo(new Renamed(1, "tea"));
    }

    @Test
    void missingValueThatMayNotBeNullIsNamed() {
        assertThatThrownBy(() -> selected("3 stars", Note.class))
                .isInstanceOf(RankCacheException.class)
                .hasMessageContainingAll("Note", "no value for [title");
    }

    @Test
    void valueClassesAndWrappersTakeOneColumn() {
        assertThat(selected("'x' other", Member.class)).isEqualTo(KotlinValues.member(1, "guest"));
        assertThat(handled(KotlinValues.member(1, "ann"), Member.class)).isEqualTo(KotlinValues.member(1, "ann"));

        assertThat(selected("'x' other", Profile.class)).isEqualTo(KotlinValues.profile("anon", null, 0));
        assertThat(selected("'bo' nick, 'hi' motto, 7 age", Profile.class))
                .isEqualTo(KotlinValues.profile("bo", "hi", 7));
        assertThat(selected("'ann' name", Plain.class)).hasToString("Plain(id=UserId(value=1), name=ann)");

        Contact contact = new Contact(1, new Email("a@example.com"));
        assertThat(selected("'a@example.com' email", Contact.class)).isEqualTo(contact);
        assertThat(handled(contact, Contact.class)).isEqualTo(contact);
    }

    @Test
    void aClassThatCanBeEmptyNeedsNoValueAndAPrivateConstructorIsCalled() {
        assertThat(selected("'n' note", Entity.class))
                .extracting("title", "note")
                .containsExactly("unset", "n");
        assertThat(selected("'n' note", Hidden.class).getTitle()).isEqualTo("untitled");
    }

    @Test
    void propertiesInTheBodyBind() {
        assertThat(selected("'tea' title, true is_top", Mutable.class))
                .extracting(Mutable::getId, Mutable::getTitle, Mutable::isTop)
                .containsExactly(1L, "tea", true);
    }
}
