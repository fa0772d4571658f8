-- Builds one slice of a window's next span. Each id's value is worked out afresh from the sources, so a slice may be repeated,
-- writes may go on, and any node may take over.
-- KEYS: layout, state, the window's three keys, sources
-- ARGV: version, window id, expected current "<slot> <from> <to>" ('' for none), next "<slot> <from> <to>", mode,
--   '1' to promote it when done, a weight per source
-- Result: {'more'}, {'done'}, or {'stale'} if the layout or the window has changed
--#include scope.lua
--#include scores.lua
local state, keys = next_key(), next_window_keys()
local id, expected, head, mode, promotes = next_arg(), next_arg(), next_arg(), next_arg(), next_arg() == '1'
local stored = redis.call('HMGET', state, 'rev', 'w:' .. id, 'n:' .. id)
local coming = parse_slot(stored[3] or head .. ' 1 0')
if not stored[1] or (stored[2] or '') ~= expected or coming.head ~= head then
  return {'stale'}
end
local target = keys[coming.slot]

local sources, present = {}, {}
for s = 1, #KEYS - key_at do
  local key = next_key()
  sources[s] = {key = key, weight = next_number(), is_bucket = key ~= keys.a and key ~= keys.b}
  if redis.call('EXISTS', key) == 1 then
    sources[s].exists = true
    present[#present + 1] = sources[s]
  end
end

local function work_out(ids)
  local values = {}
  for _, source in ipairs(present) do
    local found = redis.call(source.is_bucket and 'HMGET' or 'ZMSCORE', source.key, unpack(ids))
    for i = 1, #ids do
      if found[i] then
        values[i] = combine(mode, values[i] or 0, found[i] * source.weight)
      end
    end
  end
  for i = 1, #ids do
    values[i] = values[i] or 0
  end
  store(target, false, mode, ids, values)
end

-- Ids in this slice. A best value needs no other source to be looked up.
local room = mode == 'min' and 250 or math.ceil(1200 / (#present + 3))
local at, cursor = string.match(coming.progress, '(%d+) (%d+)')
at = tonumber(at) or #sources + 1
local finished = false
while room > 0 and not finished do
  local ids = redis.call('SPOP', keys.todo, room)
  if #ids > 0 then
    work_out(ids)
    room = room - #ids
  elseif at > #sources then
    finished = true
  elseif not sources[at].exists then
    at, cursor = at + 1, '0'
  else
    local page = redis.call(sources[at].is_bucket and 'HSCAN' or 'ZSCAN', sources[at].key, cursor, 'COUNT', room)
    local values, later = {}, {}
    for i = 1, #page[2], 2 do
      -- A small key comes whole, whatever COUNT says.
      if mode == 'min' or #ids < room + 10 then
        ids[#ids + 1], values[#values + 1] = page[2][i], tonumber(page[2][i + 1])
      else
        later[#later + 1] = page[2][i]
      end
    end
    if mode == 'min' then
      merge(target, false, mode, ids, values)
    elseif #ids > 0 then
      work_out(ids)
    end
    for first = 1, #later, 1000 do
      redis.call('SADD', keys.todo, unpack(later, first, math.min(first + 999, #later)))
    end
    room, cursor = room - #ids - 2, page[1]
    at = cursor == '0' and at + 1 or at
  end
end

redis.call('HSET', state, 'n:' .. id, head .. (finished and ' ready' or ' ' .. at .. ' ' .. (cursor or '0')))
if finished and promotes then
  promote(state, id, keys, coming)
end
return {finished and 'done' or 'more'}
