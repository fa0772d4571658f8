-- Adds one batch of points to their buckets and to every window that holds them, the one being built included.
-- KEYS: the common ones, writers, erased, and those that the arguments point to
-- Arguments: writer, sequence, newest (the latest event time), fromSource (whether a rebuild loads them), generations
--   generation: mode, ties, scopesKey, windows, buckets (by name), scopes
--   window: id, kind, head (its slot if it starts now), from, overdue, keptFrom (of its buckets), halfLife
--   bucket: from, to, expiry
--   scope: name, stateKey, windowKeys (in the order of the windows), bucketKeys (by name), groups
--   group, the points that no bucket or window tells apart by time: second, first (a position in ARGV), count
-- List: id, value, id, value, ... An id appears once in a group.
-- Result: {'ok'} or {'stale'}
--#include ../layout/common.lua
--#include ../layout/scores.lua
--#include ../layout/slots.lua
--#include ../../../internal/write/replay-guard.lua
local guard, erased = KEYS[4], KEYS[5]

-- Gives a group its ids and values.
local function read_points(group, rule)
  local ids, values = {}, {}
  for i = 1, group.count do
    local at = group.first + 2 * (i - 1)
    ids[i], values[i] = ARGV[at], rule.parse(ARGV[at + 1])
  end
  group.ids, group.values = ids, values
end

-- The groups within a span as one list of distinct ids, each weighed by its age if there is a half-life.
local function gather(groups, rule, from, to, base, half_life)
  if #groups == 1 and not half_life and groups[1].second >= from and groups[1].second < to then
    return groups[1].ids, groups[1].values
  end
  local ids, values, place = {}, {}, {}
  for _, group in ipairs(groups) do
    if group.second >= from and group.second < to then
      local weight = half_life and 2 ^ ((group.second - base) / half_life)
      for i, id in ipairs(group.ids) do
        local at, value = place[id], weight and group.values[i] * weight or group.values[i]
        if at then
          values[at] = rule.combine(values[at], value)
        else
          at = #ids + 1
          place[id], ids[at], values[at] = at, id, value
        end
      end
    end
  end
  return ids, values
end

local function add_to_slot(slot, span, window, rule, groups)
  if window.kind == 'decay' then
    local decay = rule_of('decay', 'shared')
    return merge_into_slot(slot, decay, gather(groups, decay, -math.huge, math.huge, span.from, window.halfLife))
  elseif window.kind == 'all' then
    return merge_into_slot(slot, rule, gather(groups, rule, -math.huge, math.huge))
  end
  -- Points too old for a kept bucket stay out of the window too, since no rollover could subtract them.
  return merge_into_slot(slot, rule, gather(groups, rule, math.max(span.from, window.keptFrom), span.to))
end

-- A rebuild leaves out what has been removed or cleared since its query.
local function drop_erased(scope, groups)
  local cleared = redis.call('SISMEMBER', erased, erasure(scope, '')) == 1
  for _, group in ipairs(groups) do
    local ids, values = {}, {}
    for i, id in ipairs(group.ids) do
      if not cleared and redis.call('SISMEMBER', erased, erasure(scope, id)) == 0 then
        ids[#ids + 1], values[#values + 1] = id, group.values[i]
      end
    end
    group.ids, group.values = ids, values
  end
end

local function add_to_scope(generation, rule, scope)
  local state, groups, fields = KEYS[scope.stateKey], scope.groups, {'rev'}
  for w, window in ipairs(generation.windows) do
    fields[2 * w], fields[2 * w + 1] = 'w:' .. window.id, 'n:' .. window.id
  end
  local stored = redis.call('HMGET', state, unpack(fields))
  local is_new = not stored[1]
  local building, emptied = {}, {}
  local function changed(sweep_at)
    redis.call('ZADD', KEYS[generation.scopesKey], 'LT', sweep_at, scope.name)
    bump_rev(state)
  end

  for w, window in ipairs(generation.windows) do
    local keys = window_keys(scope.windowKeys[w])
    local current, coming = parse_slot(stored[2 * w]), parse_slot(stored[2 * w + 1])
    -- After a very long pause every score has faded, and the weights of new points would overflow.
    if current and window.kind == 'decay' and window.from - current.from > 500 * window.halfLife then
      unlink_window(keys)
      redis.call('HDEL', state, 'n:' .. window.id)
      current, coming = nil, nil
    end
    -- A window starts empty here, unless older buckets may belong in it: then its first read builds it.
    if not current and (is_new or window.kind ~= 'buckets') then
      current = parse_slot(window.head)
      redis.call('HSET', state, 'w:' .. window.id, window.head)
      mark_hides_applied(state, window.id)
      changed(window.overdue)
    end
    if current then
      emptied[#emptied + 1] = add_to_slot(keys[current.slot], current, window, rule, groups)
    end
    if coming then
      add_to_slot(keys[coming.slot], coming, window, rule, groups)
      building[#building + 1] = coming.progress ~= 'ready' and keys.todo or nil
    end
  end

  for name, at in pairs(scope.bucketKeys) do
    local bucket = generation.buckets[name]
    if redis.call('HSETNX', state, 'b:' .. name, '') == 1 then
      changed(bucket.expiry)
    end
    emptied[#emptied + 1] = merge(KEYS[at], true, rule, gather(groups, rule, bucket.from, bucket.to))
  end

  -- A build finds its ids by scanning, and would miss those that have just left.
  for _, todo in ipairs(building) do
    for _, ids in ipairs(emptied) do
      redis.call('SADD', todo, unpack(ids))
    end
  end
end

if not first_delivery(guard, args.writer, args.sequence) then
  return {'ok'}
end
if args.newest > tonumber(redis.call('HGET', KEYS[1], 'newest') or 0) then
  redis.call('HSET', KEYS[1], 'newest', args.newest)
end
local has_erasures = args.fromSource and redis.call('EXISTS', erased) == 1
for _, generation in ipairs(args.generations) do
  local rule = rule_of(generation.mode, generation.ties)
  for _, scope in ipairs(generation.scopes) do
    for _, group in ipairs(scope.groups) do
      read_points(group, rule)
    end
    if has_erasures then
      drop_erased(scope.name, scope.groups)
    end
    add_to_scope(generation, rule, scope)
  end
end
return {'ok'}
