package io.github.rankcache.binding

import com.fasterxml.jackson.annotation.JsonProperty
import java.time.LocalDate

data class Note(
    val id: Long,
    val title: String,
    val isTop: Boolean = false,
    val stars: Int = 3,
    val slug: String = title.lowercase(),
    val born: LocalDate? = null,
    val tags: List<String> = listOf("none"),
)

data class AllDefaults(val id: Long = 0, val title: String = "untitled")

data class Renamed(val id: Long, @param:JsonProperty("headline") @get:JsonProperty("headline") val title: String = "untitled")

@JvmInline
value class UserId(val value: Long)

data class Member(val id: UserId, val name: String = "guest")

@JvmInline
value class Nick(val text: String)

data class Profile(val id: UserId, val nick: Nick = Nick("anon"), val motto: Nick? = null, val age: Int)

data class Plain(val id: UserId, val name: String)

/** As the compiler's JPA plugin makes it. */
class Entity(var id: Long, var title: String, var note: String?) {
    constructor() : this(0, "unset", null)
}

internal class Hidden private constructor(val id: Long, val title: String = "untitled")

data class Email(val address: String)

data class Contact(val id: Long, val email: Email)

class Mutable {
    var id: Long = 0
    var isTop: Boolean = false
    lateinit var title: String
}

/** The defaults of its last two parameters need a second mask. */
data class Wide(
    val id: Long,
    val c1: Int = 1, val c2: Int = 2, val c3: Int = 3, val c4: Int = 4,
    val c5: Int = 5, val c6: Int = 6, val c7: Int = 7, val c8: Int = 8,
    val c9: Int = 9, val c10: Int = 10, val c11: Int = 11, val c12: Int = 12,
    val c13: Int = 13, val c14: Int = 14, val c15: Int = 15, val c16: Int = 16,
    val c17: Int = 17, val c18: Int = 18, val c19: Int = 19, val c20: Int = 20,
    val c21: Int = 21, val c22: Int = 22, val c23: Int = 23, val c24: Int = 24,
    val c25: Int = 25, val c26: Int = 26, val c27: Int = 27, val c28: Int = 28,
    val c29: Int = 29, val c30: Int = 30, val c31: Int = 31, val c32: Int = 32,
    val c33: Int = 33,
)

/** What Java cannot call. */
object KotlinValues {
    @JvmStatic
    fun member(id: Long, name: String) = Member(UserId(id), name)

    @JvmStatic
    fun profile(nick: String, motto: String?, age: Int) = Profile(UserId(1), Nick(nick), motto?.let(::Nick), age)
}
