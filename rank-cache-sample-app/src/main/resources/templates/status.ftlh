<#import "layout.ftlh" as ui>
<#-- For each kind of part: the figures to show, and what they mean. -->
<#assign kinds = {
  "boards": {"heading": "Boards",
    "work": "A flush sends changes to Redis, a rebuild compares the board with SQL, and a rollover moves a window on.",
    "figures": [
    {"key": "size", "label": "Ranked", "help": "Posts that have points this week."},
    {"key": "corrected", "label": "Corrected", "help": "Values that were written because SQL differed, the first load included."},
    {"key": "boards.buffered", "label": "Unsent", "help": "Changes in this node's memory, on their way to Redis."},
    {"key": "boards.dropped", "label": "Refused", "help": "Changes for which there was no room in memory."}]},
  "counters": {"heading": "View counters",
    "work": "A flush sends views to Redis, and a sync adds them to SQL.",
    "figures": [
    {"key": "views.buffered", "label": "Unsent", "help": "Entries in this node's memory, on their way to Redis."},
    {"key": "size", "label": "In Redis", "help": "Views waiting for the next sync, which runs every 10 seconds."},
    {"key": "views.synced", "label": "Synced", "help": "Views that this node has added to the post table."}]},
  "caches": {"heading": "Caches",
    "work": "A load reads single keys from the source, and a reload reads them all.",
    "figures": [
    {"key": "keys", "label": "Size", "help": "Keys in Redis now."},
    {"key": "caches.gets.local", "label": "Local hits", "help": "Reads answered from this node's memory."},
    {"key": "caches.gets.hit", "label": "Redis hits", "help": "Reads answered by Redis."},
    {"key": "caches.gets.miss", "label": "Misses", "help": "Reads of a key that neither of them had."},
    {"key": "hit rate", "label": "Hit rate", "help": "The percentage of reads that were hits."}]},
  "queues": {"heading": "Task queues",
    "work": "A flush sends new tasks to Redis, a poll looks for due ones, and a run handles one.",
    "figures": [
    {"key": "size", "label": "Size", "help": "Tasks that are waiting or running: one for each scheduled post."},
    {"key": "tasks.dead", "label": "Dead", "help": "Tasks that failed on every attempt."}]}
}>

<#-- A figure that Redis could not give is -1. -->
<#function valueOf key part>
  <#if (key == "keys" || key == "size") && !(report.redis.available && part.details?has_content)><#return -1></#if>
  <#if key == "keys"><#return keys.count(part.details.prefix)></#if>
  <#if key == "hit rate">
    <#local hits = (part.figures["caches.gets.hit"]!0) + (part.figures["caches.gets.local"]!0)>
    <#return (hits gt 0)?then((100 * hits / (hits + part.figures["caches.gets.miss"]))?floor, 0)>
  </#if>
  <#return part.figures[key]!part.details[key]!(-1)>
</#function>

<#macro when iso>${ui.relative(iso?datetime.iso?long)}</#macro>

<#macro row name part figures>
  <#local problem = part.behind!part.detailsError!report.redis.error!"">
  <article class="part" data-name="${name}">
    <header>
      <h3>${name}</h3>
      <span class="badge<#if problem?has_content> warn</#if>"><#rt>
        <#if !report.redis.available>No Redis<#elseif problem?has_content>Behind<#else>Up to date</#if><#t>
      </span><#lt>
    </header>
    <div>
      <#if report.redis.available && problem?has_content><p class="alert">${problem?cap_first}</p></#if>
      <dl>
        <#list figures as figure>
          <#local value = valueOf(figure.key, part)>
          <div<#if value lte 0> class="zero"</#if>><dt>${figure.label}</dt><dd>${(value lt 0)?then("unknown", value)}</dd></div>
        </#list>
      </dl>
      <p class="meta">
        <#if (part.details.checkedAt)??><span class="checked"><b>Checked</b> against its source <@when part.details.checkedAt/></span></#if>
        <#list part.activities as activity, record>
          <span>
            <b>${activity?cap_first}</b> ${ui.count(record.runs, "time")}<#rt>
            <#if record.failures gt 0>, ${record.failures} failed</#if><#t>
            <#if record.lastRun??>, last <@when record.lastRun/></#if><#lt>
          </span>
        </#list>
      </p>
      <#list part.activities as activity, record>
        <#if record.lastError??>
          <p class="alert">${activity?cap_first} failed <@when record.lastError.at/>: ${record.lastError.message}</p>
        </#if>
      </#list>
    </div>
  </article>
</#macro>

<@ui.page title="Status" current="status">
  <header class="intro">
    <h1>Status</h1>
    <p>What rank-cache is doing on this node. Reads and syncs are counted from its start. There is more at <a href="/actuator/rankcache">/actuator/rankcache</a>.</p>
  </header>
  <#if report.redis.error??><p class="alert">${report.redis.error}</p></#if>
  <dl class="card summary">
    <div><dt>Redis</dt><dd id="redis">${report.redis.available?then("Connected", "Away")}</dd></div>
    <div><dt>Unsent writes</dt><dd>${report.buffer.size} of ${report.buffer.capacity}</dd></div>
    <div><dt>Namespace</dt><dd>${report.namespace}</dd></div>
    <div><dt>Days begin in</dt><dd>${report.zone}</dd></div>
  </dl>
  <#list kinds as name, kind>
    <h2 class="rule">${kind.heading}</h2>
    <ul class="legend" id="${name}-legend">
      <#list kind.figures as figure><li><b>${figure.label}</b> ${figure.help}</li></#list>
      <li>${kind.work}</li>
    </ul>
    <div class="card" id="${name}"><#list report[name] as partName, part><@row partName part kind.figures/></#list></div>
  </#list>
</@ui.page>
