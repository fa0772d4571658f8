package io.github.rankcache.web.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.method.HandlerMethod;

class AnswersTests {

    static class Pages {
        String view() {
            return "post";
        }

        @ResponseBody
        String body() {
            return "{}";
        }

        CompletableFuture<ResponseEntity<String>> entity() {
            return new CompletableFuture<>();
        }

        void written() {}
    }

    @ParameterizedTest
    @CsvSource({
        ", view, true",
        ", body, false",
        ", entity, false",
        ", written, false",
        "application/json, view, false",
        "Text/HTML;charset=UTF-8, body, true"
    })
    void theContentTypeDecidesAndWithoutOneTheMethodDoes(String contentType, String method, boolean html)
            throws Exception {
        HandlerMethod handler = new HandlerMethod(new Pages(), Pages.class.getDeclaredMethod(method));

        assertThat(Answers.isHtml(contentType, handler)).isEqualTo(html);
    }
}
