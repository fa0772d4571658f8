-- Reads from one window, after rolling it over if its next span is ready. A window ahead of the caller's clock is read as it is.
-- KEYS: layout, state, the window's three keys
-- ARGV: version, window id, kind, the end of the span by the caller's clock, then one of
--   'page', offset, count | 'around', each side, 0, id | 'among', 0, 0, ids
-- Result: {'stale'}, {'behind'}, or {'ok', start of the span, size, ...} followed by
--   for a page or around: offset, the first one's rank, (id, value) each; for among: (id, value, rank) each
--#include scope.lua
local state, keys = next_key(), next_window_keys()
local id, kind, wanted, read, first, count = next_arg(), next_arg(), next_number(), next_arg(), next_number(), next_number()
local stored = redis.call('HMGET', state, 'rev', 'w:' .. id, 'n:' .. id)
local current, coming = parse_slot(stored[2]), parse_slot(stored[3])
if not current and (not stored[1] or kind ~= 'buckets') then
  return {'ok', 0, 0}
end
if not current or current.to < wanted then
  if not coming or coming.progress ~= 'ready' or coming.to < wanted then
    return {'behind'}
  end
  promote(state, id, keys, coming)
  current = coming
end

local key = keys[current.slot]
local function rank(value)
  return redis.call('ZCOUNT', key, '-inf', '(' .. value) + 1
end
local result = {'ok', current.from, redis.call('ZCARD', key)}

if read == 'among' then
  local ranks = {}
  for i, value in ipairs(redis.call('ZMSCORE', key, unpack(ARGV, arg_at + 1))) do
    if value then
      ranks[value] = ranks[value] or rank(value)
      local size = #result
      result[size + 1], result[size + 2], result[size + 3] = ARGV[arg_at + i], value, ranks[value]
    end
  end
  return result
end

if read == 'around' then
  local place, side = redis.call('ZRANK', key, next_arg()), first
  if not place then
    return result
  end
  first = math.max(place - side, 0)
  count = place + side + 1 - first
end
if count > 0 and first < result[3] then
  local page = redis.call('ZRANGE', key, first, first + count - 1, 'WITHSCORES')
  result[4], result[5] = first, first == 0 and 1 or rank(page[2])
  for i = 1, #page do
    result[5 + i] = page[i]
  end
end
return result
