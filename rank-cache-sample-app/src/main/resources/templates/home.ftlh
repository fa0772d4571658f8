<#import "layout.ftlh" as ui>
<#assign tabs = {
  "today":    {"window": "day",      "name": "Today",     "heading": "Hot today",       "unit": "today"},
  "week":     {"window": "7d",       "name": "This week", "heading": "Hot this week",   "unit": "this week"},
  "all":      {"window": "all",      "name": "All time",  "heading": "Most discussed",  "unit": "in all"},
  "trending": {"window": "decay-6h", "name": "Trending",  "heading": "Trending now",    "unit": "heat"}
}>

<#-- An entry has a rank, an id and a score. Its details are the post's row in the cache, and its live views. -->
<#macro ranking entries>
  <#list entries>
    <ol class="ranking" id="hot">
      <#items as entry>
        <li class="${entry.details.category}">
          <span class="rank">${entry.rank}</span>
          <div>
            <a class="title" href="/posts/${entry.id}">${entry.details.title}</a>
            <p class="meta">
              <@ui.label entry.details.category/>
              <span class="comments">${ui.count(entry.details.comment_count, "comment")}</span>
              <span class="views">${ui.count(entry.details.views, "view")}</span>
            </p>
          </div>
          <div class="points">
            <b>${entry.score?string("#,##0.#")}</b> ${tabs[tab].unit}
            <meter value="${entry.score?c}" max="${entries[0].score?c}" aria-hidden="true"></meter>
          </div>
        </li>
      </#items>
    </ol>
  <#else>
    <p class="empty">Nothing is ranked here yet. Comment on a post to put it first.</p>
  </#list>
</#macro>

<@ui.page title=(category.name)!"" current=(category.slug)!"">
  <header class="intro">
    <h1>${(category.name)!"Small jobs, done properly."}</h1>
    <p>${(category.blurb)!"Short notes from the kitchen, the garden, the shed and the hill behind them."}</p>
  </header>

  <div class="columns">
    <section class="card">
      <header class="card-head">
        <h2>${tabs[tab].heading}</h2>
        <nav class="tabs" aria-label="Period">
          <#list tabs as key, each>
            <a href="?tab=${key}"<#if key == tab> aria-current="page"</#if>>${each.name}</a>
          </#list>
        </nav>
      </header>
      <@hots board="hot-posts" window=tabs[tab].window scope=(category.slug)!"" size=7>
        <@ranking results/>
      </@hots>
    </section>

    <aside>
      <section class="card">
        <header class="card-head"><h2>Most read</h2></header>
        <ol class="links" id="most-read">
          <@hots board="most-read" size=5>
            <#list results as entry>
              <li>
                <a class="title" href="/posts/${entry.id}">${entry.details.title}</a>
                <p class="meta views">${ui.count(entry.details.views, "view")}</p>
              </li>
            </#list>
          </@hots>
        </ol>
      </section>
      <p class="note"><b>Try it.</b> Comment on a post and watch it climb. Delete the comment, and it drops back.</p>
    </aside>
  </div>

  <h2 class="rule">Latest</h2>
  <div class="grid" id="latest">
    <#list latest as post>
      <article class="card teaser ${post.category}">
        <div class="cover"><@ui.icon post.category/></div>
        <p class="meta"><@ui.label post.category/> <@ui.time post.publishedAt/></p>
        <h3><a class="title" href="/posts/${post.id?c}">${post.title}</a></h3>
        <p>${post.summary}</p>
        <p class="meta">
          <span>${ui.count(post.commentCount, "comment")}</span>
          <span>${ui.count(views[post.id?c], "view")}</span>
        </p>
      </article>
    </#list>
  </div>
</@ui.page>
