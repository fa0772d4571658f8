-- What every script on a board's data starts with; ScriptCall.java is its other half.
-- KEYS: layout, hidden, hidden-log, and then the script's own
-- ARGV: the version of the layout that the caller knows, named arguments as JSON, and then the script's own flat list
-- A named argument that ends in Key or Keys is a position in KEYS. Epoch seconds are the unit of all times in them.
-- Result: {'stale'} if the layout has another version
local layout = redis.call('HMGET', KEYS[1], 'version', 'hides')
if layout[1] ~= ARGV[1] then
  return {'stale'}
end
local hidden_key, hidden_log, hides = KEYS[2], KEYS[3], tonumber(layout[2] or 0)
local args = cjson.decode(ARGV[2])

-- The five keys of a window, from this position on. Each of its two slots is a sorted set of the ranked ids and a side hash.
local function window_keys(at)
  return {a = {ranked = KEYS[at], side = KEYS[at + 1]}, b = {ranked = KEYS[at + 2], side = KEYS[at + 3]}, todo = KEYS[at + 4]}
end

local function unlink_window(keys)
  redis.call('UNLINK', keys.a.ranked, keys.a.side, keys.b.ranked, keys.b.side, keys.todo)
end

-- Marks a change to the list of a scope's keys, for callers who read that list and then act on it.
local function bump_rev(state)
  redis.call('HSET', state, 'rev', redis.call('HINCRBY', KEYS[1], 'changes', 1))
end

-- Notes that a window starts empty, and so has no earlier hide or show to catch up with.
local function mark_hides_applied(state, id)
  if hides > 0 then
    redis.call('HSET', state, 'h:' .. id, hides)
  end
end

-- Reads "<slot> <from> <to>", and after that how far a window being built has come: "<source> <cursor>" or "ready".
local function parse_slot(text)
  if text then
    local slot, from, to, progress = string.match(text, '^(%a) (%S+) (%S+) ?(.*)$')
    return {slot = slot, from = tonumber(from), to = tonumber(to), head = slot .. ' ' .. from .. ' ' .. to, progress = progress}
  end
end

-- Makes the finished next window the one that is read.
local function promote(state, id, keys, coming)
  local old = coming.slot == 'a' and keys.b or keys.a
  redis.call('UNLINK', old.ranked, old.side)
  redis.call('HDEL', state, 'n:' .. id)
  redis.call('HSET', state, 'w:' .. id, coming.head)
  bump_rev(state)
end
