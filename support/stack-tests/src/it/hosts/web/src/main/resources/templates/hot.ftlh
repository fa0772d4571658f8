<@hots board="hot" size=7><#list results as entry>${entry.details.title}:${entry.details.views} </#list></@hots>
