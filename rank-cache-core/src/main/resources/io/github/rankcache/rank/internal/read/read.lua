-- Reads from one window, after rolling it over if its next span is ready and after applying new hides and shows.
-- A window ahead of the caller's clock is read as it is.
-- KEYS: the common ones, state, the window's five
-- Arguments: window (its id), kind, mode, ties, spanEnd (by the caller's clock), operation, offset, count
--   The operation is 'page' (offset and count), 'around' (count on each side of one id), 'among' or 'percentile' (one id).
-- List: ids
-- Result: {'stale'}, {'behind'} if it must be rolled over, {'again'} if hides are left to apply, or
--   {'ok', start of the span, size, ...} followed by
--   for a page or around: offset, the first one's rank, (member, value) each
--   for among: (id, value, rank) each
--   for percentile: the number of ids that rank worse
--#include ../layout/common.lua
local state, keys, ids = KEYS[4], window_keys(5), {unpack(ARGV, 3)}
local id, ties, operation = args.window, args.ties, args.operation

local stored = redis.call('HMGET', state, 'rev', 'w:' .. id, 'n:' .. id, 'h:' .. id)
local current, coming, applied = parse_slot(stored[2]), parse_slot(stored[3]), tonumber(stored[4] or 0)
if not current and (not stored[1] or args.kind ~= 'buckets') then
  return {'ok', 0, 0}
end
if not current or current.to < args.spanEnd then
  if not coming or coming.progress ~= 'ready' or coming.to < args.spanEnd then
    return {'behind'}
  end
  promote(state, id, keys, coming)
  current = coming
end
local key, members = keys[current.slot].ranked, ids

-- Most reads need none of this, and so do not pay for defining it.
if applied < hides or ties == 'first' then
--#include ../layout/scores.lua
--#include ../layout/slots.lua
--#include apply-hides.lua
  local rule = rule_of(args.mode, ties)
  if applied < hides and not apply_hides(state, id, keys, rule, applied, coming and coming.progress ~= 'ready') then
    return {'again'}
  end
  if rule.first and #ids > 0 then
    members = redis.call('HMGET', keys[current.slot].side, unpack(ids))
    for i = 1, #ids do
      members[i] = members[i] and member_of(rule, ids[i], rule.parse(members[i])) or ''
    end
  end
end

local size = redis.call('ZCARD', key)
local result = {'ok', current.from, size}
local function shared_rank(value)
  return redis.call('ZCOUNT', key, '-inf', '(' .. value) + 1
end

if operation == 'among' then
  local ranks = {}
  for i, value in ipairs(redis.call('ZMSCORE', key, unpack(members))) do
    if value then
      ranks[value] = ties == 'first' and redis.call('ZRANK', key, members[i]) + 1 or ranks[value] or shared_rank(value)
      local at = #result
      result[at + 1], result[at + 2], result[at + 3] = ids[i], value, ranks[value]
    end
  end
  return result
end

if operation == 'percentile' then
  local value = redis.call('ZSCORE', key, members[1])
  if value then
    result[4] = ties == 'first' and redis.call('ZREVRANK', key, members[1]) or redis.call('ZCOUNT', key, '(' .. value, '+inf')
  end
  return result
end

local first, count = args.offset, args.count
if operation == 'around' then
  local place, each_side = redis.call('ZRANK', key, members[1]), args.count
  if not place then
    return result
  end
  first = math.max(place - each_side, 0)
  count = place + each_side + 1 - first
end
if count > 0 and first < size then
  local page = redis.call('ZRANGE', key, first, first + count - 1, 'WITHSCORES')
  result[4], result[5] = first, (first == 0 or ties == 'first') and first + 1 or shared_rank(page[2])
  for i = 1, #page do
    result[5 + i] = page[i]
  end
end
return result
