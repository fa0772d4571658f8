-- Builds one slice of a window's next span. Each id's value is worked out afresh from the sources, so a slice may be repeated,
-- writes may go on, and any node may take over.
-- KEYS: the common ones, state, the window's five, and those that the arguments point to
-- Arguments: window (its id), mode, ties, promote (whether it is read as soon as it is done)
--   current: "<slot> <from> <to>" as the caller read it, or '' for none
--   next: the same for the span to build
--   sources, each with sourceKey and weight
-- Result: {'more'}, {'done'}, or {'stale'} if the layout or the window has changed
--#include ../layout/common.lua
--#include ../layout/scores.lua
--#include ../layout/slots.lua
local state, keys, rule = KEYS[4], window_keys(5), rule_of(args.mode, args.ties)
local id, head, sources = args.window, args.next, args.sources

local stored = redis.call('HMGET', state, 'rev', 'w:' .. id, 'n:' .. id)
local coming = parse_slot(stored[3] or head .. ' 1 0')
if not stored[1] or (stored[2] or '') ~= args.current or coming.head ~= head then
  return {'stale'}
end
if not stored[2] and not stored[3] then
  mark_hides_applied(state, id)
end
local target, present = keys[coming.slot], {}
for _, source in ipairs(sources) do
  source.key = KEYS[source.sourceKey]
  source.is_hash = source.key ~= keys.a.ranked and source.key ~= keys.b.ranked
  source.exists = redis.call('EXISTS', source.key) == 1
  present[#present + 1] = source.exists and source or nil
end

local function weighed(text, weight)
  if not rule.timed then
    return text * weight
  end
  local value = rule.parse(text)
  -- A time from before the new span belongs to an event that has left it.
  return {score = value.score * weight, time = value.time < coming.from * 1000 and 0 or value.time}
end

local function recompute(ids)
  local values = {}
  for _, source in ipairs(present) do
    local found = redis.call(source.is_hash and 'HMGET' or 'ZMSCORE', source.key, unpack(ids))
    for i = 1, #ids do
      if found[i] then
        values[i] = combined(rule, values[i], weighed(found[i], source.weight))
      end
    end
  end
  store_in_slot(target, rule, ids, values)
end

-- How many ids this slice may take. A best or latest value needs no other source to be looked up. A side hash makes each id twice the work.
local ids_left = math.ceil((rule.adds and 1200 / (#present + 3) or 250) / ((rule.timed or hides > 0) and 2 or 1))
local at, cursor = string.match(coming.progress, '(%d+) (%d+)')
at = tonumber(at) or #sources + 1
local finished = false
while ids_left > 0 and not finished do
  local ids = redis.call('SPOP', keys.todo, ids_left)
  if #ids > 0 then
    recompute(ids)
    ids_left = ids_left - #ids
  elseif at > #sources then
    finished = true
  elseif not sources[at].exists then
    at, cursor = at + 1, '0'
  else
    local page = redis.call(sources[at].is_hash and 'HSCAN' or 'ZSCAN', sources[at].key, cursor, 'COUNT', ids_left)
    local values, later = {}, {}
    for i = 1, #page[2], 2 do
      -- A small key comes whole, whatever COUNT says.
      if not rule.adds or #ids < ids_left + 10 then
        ids[#ids + 1], values[#values + 1] = page[2][i], rule.parse(page[2][i + 1])
      else
        later[#later + 1] = page[2][i]
      end
    end
    if not rule.adds then
      merge_into_slot(target, rule, ids, values)
    elseif #ids > 0 then
      recompute(ids)
    end
    for first = 1, #later, 1000 do
      redis.call('SADD', keys.todo, unpack(later, first, math.min(first + 999, #later)))
    end
    ids_left, cursor = ids_left - #ids - 2, page[1]
    at = cursor == '0' and at + 1 or at
  end
end

redis.call('HSET', state, 'n:' .. id, head .. (finished and ' ready' or ' ' .. at .. ' ' .. (cursor or '0')))
if finished and args.promote then
  promote(state, id, keys, coming)
end
return {finished and 'done' or 'more'}
