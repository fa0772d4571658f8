<#import "layout.ftlh" as ui>
<#assign kinds = {"boards": "Boards", "counters": "View counters", "caches": "Caches", "queues": "Task queues"}>

<#-- "views.unsynced.age" becomes "Unsynced age". -->
<#function words name>
  <#return name?replace(r"^(boards|views|caches|tasks)\.", "", "r")?replace(".", " ")?cap_first>
</#function>

<#macro when iso>${ui.relative(iso?datetime.iso?long)}</#macro>

<#macro figure name value>
  <div<#if value == 0> class="zero"</#if>><dt>${words(name)}</dt><dd>${value?string("#,##0.#")}</dd></div>
</#macro>

<#macro row name part>
  <#local hits = (part.figures["caches.gets.hit"]!0) + (part.figures["caches.gets.local"]!0)>
  <#local gets = hits + (part.figures["caches.gets.miss"]!0)>
  <article class="part" data-name="${name}">
    <header>
      <h3>${name}</h3>
      <span class="badge<#if part.behind??> warn</#if>">${part.behind???then("Behind", "Up to date")}</span>
    </header>
    <div>
      <#if part.behind?? || part.detailsError??><p class="alert">${part.behind!part.detailsError}</p></#if>
      <dl>
        <#if (part.details.size)??><@figure "size" part.details.size/></#if>
        <#list part.figures as key, value><@figure key value/></#list>
        <#if gets gt 0>
          <div>
            <dt>Hit rate</dt>
            <dd>${(hits / gets)?string.percent} <meter value="${hits?c}" max="${gets?c}" aria-hidden="true"></meter></dd>
          </div>
        </#if>
      </dl>
      <p class="meta">
        <#list part.activities as activity, record>
          <span>
            <b>${words(activity)}</b> ${ui.count(record.runs, "time")}<#rt>
            <#if record.failures gt 0>, ${record.failures} failed</#if><#t>
            <#if record.lastRun??>, last <@when record.lastRun/></#if><#lt>
          </span>
        </#list>
      </p>
      <#list part.activities as activity, record>
        <#if record.lastError??>
          <p class="alert">${words(activity)} failed <@when record.lastError.at/>: ${record.lastError.message}</p>
        </#if>
      </#list>
    </div>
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
    <div class="card" id="${kind}"><#list report[kind] as name, part><@row name part/></#list></div>
  </#list>
</@ui.page>
