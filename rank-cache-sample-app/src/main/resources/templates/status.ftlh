<#import "layout.ftlh" as ui>
<#assign kinds = {"boards": "Boards", "counters": "View counters", "caches": "Caches", "queues": "Task queues"}>

<#-- "views.unsynced.age" and "lastReload" become "Unsynced age" and "Last reload". -->
<#function words name>
  <#return name?replace(r"^(boards|views|caches|tasks)\.", "", "r")?replace(r"\.|(?=[A-Z])", " ", "r")?lower_case?cap_first>
</#function>

<#macro when iso>${ui.relative(iso?datetime.iso?long)}</#macro>

<#macro card name part>
  <article class="card part" data-name="${name}">
    <header class="card-head">
      <h3>${name}</h3>
      <span class="badge<#if part.behind??> warn</#if>">${part.behind???then("Behind", "Up to date")}</span>
    </header>
    <#if part.behind?? || part.detailsError??><p class="alert">${part.behind!part.detailsError}</p></#if>
    <dl>
      <#if (part.details.size)??><dt>Size</dt><dd>${part.details.size}</dd></#if>
      <#list part.figures as figure, value><dt>${words(figure)}</dt><dd>${value?string("#,##0.#")}</dd></#list>
    </dl>
    <#local hits = (part.figures["caches.gets.hit"]!0) + (part.figures["caches.gets.local"]!0)>
    <#local gets = hits + (part.figures["caches.gets.miss"]!0)>
    <#if gets gt 0>
      <p class="points"><b>${(hits / gets)?string.percent}</b> hits <meter value="${hits?c}" max="${gets?c}"></meter></p>
    </#if>
    <dl class="meta">
      <#list part.activities as activity, record>
        <dt>${words(activity)}</dt>
        <dd>
          ${ui.count(record.runs, "run")}<#if record.failures gt 0>, ${record.failures} failed</#if><#t>
          <#if record.lastRun??>, <@when record.lastRun/></#if><#t>
        </dd>
        <#if record.lastError??><dd class="alert"><@when record.lastError.at/>: ${record.lastError.message}</dd></#if>
      </#list>
    </dl>
  </article>
</#macro>

<@ui.page title="Status" current="status">
  <header class="intro">
    <h1>Status</h1>
    <p>What rank-cache is doing on this node. The same figures are at <a href="/actuator/rankcache">/actuator/rankcache</a>.</p>
  </header>
  <#if report.redis.error??><p class="alert">${report.redis.error}</p></#if>
  <dl class="card summary">
    <div><dt>Redis</dt><dd id="redis">${report.redis.available?then("Connected", "Away")}</dd></div>
    <div><dt>Unsent writes</dt><dd>${report.buffer.size} of ${report.buffer.capacity}</dd></div>
    <div><dt>Namespace</dt><dd>${report.namespace}</dd></div>
    <div><dt>Days begin in</dt><dd>${report.zone}</dd></div>
  </dl>
  <#list kinds as kind, heading>
    <h2 class="rule">${heading}</h2>
    <div class="grid" id="${kind}"><#list report[kind] as name, part><@card name part/></#list></div>
  </#list>
</@ui.page>
