package io.github.rankcache.cache.internal.codec.frameworks;

import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** What the annotations of JPA, MyBatis-Plus, MyBatis-Flex and Spring Data JDBC say about columns. */
public final class OrmMapping {
    private static final String[] ASSOCIATIONS = Stream.of(
                    "OneToOne", "ManyToOne", "OneToMany", "ManyToMany", "ElementCollection")
            .map(".persistence."::concat)
            .toArray(String[]::new);

    private OrmMapping() {}

    /** Returns the column that a property's annotations name, without the quotes that a reserved word needs. */
    public static Optional<String> column(List<Annotation> annotations) {
        return Classes.annotation(annotations.stream(), ".persistence.Column")
                .map(column -> Classes.attribute(column, "name", String.class))
                .or(() -> Classes.annotation(
                                annotations.stream(),
                                ".mybatisplus.annotation.TableField",
                                ".mybatisplus.annotation.TableId",
                                ".mybatisflex.annotation.Column",
                                ".relational.core.mapping.Column")
                        .map(column -> Classes.attribute(column, "value", String.class)))
                .map(name -> name.replaceAll("[`\"\\[\\]]", ""))
                .filter(name -> !name.isBlank());
    }

    /** For a JPA embedded property, returns the field of its class that each column fills. Otherwise nothing. */
    public static Map<String, String> embeddedColumns(List<Annotation> annotations, Class<?> type) {
        Map<String, String> fieldByColumn = new LinkedHashMap<>();
        if (Classes.annotation(annotations.stream(), ".persistence.Embedded", ".persistence.EmbeddedId")
                .or(() -> Classes.annotation(type, ".persistence.Embeddable"))
                .isPresent()) {
            for (Field field : Classes.fields(type)) {
                List<Annotation> mapping = overrides(annotations)
                        .filter(override -> field.getName().equals(Classes.attribute(override, "name", String.class)))
                        .map(override -> List.of(Classes.attribute(override, "column", Annotation.class)))
                        .findFirst()
                        .orElseGet(() -> List.of(field.getAnnotations()));
                fieldByColumn.put(column(mapping).orElse(field.getName()), field.getName());
            }
        }
        return fieldByColumn;
    }

    private static Stream<Annotation> overrides(List<Annotation> annotations) {
        return Stream.concat(
                Classes.annotation(annotations.stream(), ".persistence.AttributeOverride").stream(),
                Classes.annotation(annotations.stream(), ".persistence.AttributeOverrides").stream()
                        .flatMap(all -> Arrays.stream(Classes.attribute(all, "value", Annotation[].class))));
    }

    /** Returns the JPA {@code AttributeConverter} that a property names. */
    public static Optional<Class<?>> converter(Stream<Annotation> annotations) {
        return Classes.annotation(annotations, ".persistence.Convert")
                .filter(convert -> !Classes.attribute(convert, "disableConversion", Boolean.class)
                        && Classes.attribute(convert, "attributeName", String.class)
                                .isEmpty())
                .<Class<?>>map(convert -> Classes.attribute(convert, "converter", Class.class))
                .filter(converter -> converter != void.class && !converter.isInterface());
    }

    /** Throws for a property that only the mapper itself can fill from a query's row. */
    public static void requirePlainColumn(List<Annotation> annotations, String name) {
        Classes.annotation(annotations.stream(), ".mybatisplus.annotation.TableField", ".mybatisflex.annotation.Column")
                .ifPresent(field -> requirePlainHandler(Classes.attribute(field, "typeHandler", Class.class), name));
        Classes.annotation(annotations.stream(), ASSOCIATIONS).ifPresent(association -> {
            throw new IllegalArgumentException(
                    name + " is mapped with @" + association.annotationType().getSimpleName()
                            + ", which a query does not fill. Mark it @JsonIgnore, or load the rows with a handler.");
        });
    }

    /** Throws unless a MyBatis type handler is one of MyBatis's own, or only parses JSON. */
    public static void requirePlainHandler(Class<?> handler, String name) {
        if (!handler.getName().matches("org\\.apache\\.ibatis\\..*|com\\.(baomidou|mybatisflex)\\..*")
                && !handler.getSimpleName().matches("(?i).*(json|jackson|gson).*")) {
            throw new IllegalArgumentException(name + " is converted by " + handler.getName()
                    + ", which only MyBatis can call. Load the rows with a handler.");
        }
    }

    /** Returns {@code ORDINAL} or {@code STRING} for a property that has JPA's {@code @Enumerated}. */
    public static Optional<String> enumType(Stream<Annotation> annotations) {
        return Classes.annotation(annotations, ".persistence.Enumerated")
                .map(enumerated ->
                        Classes.attribute(enumerated, "value", Enum.class).name());
    }

    /** Returns the field or method that holds the code which an enum is stored as. */
    public static Optional<AccessibleObject> enumCode(Class<?> type) {
        return Classes.marked(type, ".annotation.EnumValue", ".persistence.EnumeratedValue")
                .or(() -> Classes.supertype(type, ".mybatisplus.annotation.IEnum")
                        .map(contract -> ClassUtils.getMethod(contract, "getValue")));
    }

    public static boolean isEntity(Class<?> type) {
        return Classes.annotation(
                        type, ".persistence.Entity", ".persistence.Embeddable", ".persistence.MappedSuperclass")
                .isPresent();
    }
}
