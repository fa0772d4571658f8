-- Adds one batch of points to their buckets and to every window that holds them, the one being built included.
-- KEYS: layout, writers, for a rebuild erased; per generation: scopes; per scope: state, three keys per window, buckets
-- ARGV: version, writer, sequence, newest second, 1 for a rebuild, number of generations; per generation:
--   mode, number of windows, (id, kind, from, to, kept from or half-life, overdue) each, number of scopes; per scope:
--     name, number of runs, (second, count, (id, value) each) each, number of buckets, (name, from, to, expiry) each
--   An id appears once in a run.
-- Result: {'ok'} or {'stale'}
--#include scope.lua
--#include scores.lua
--#include ../../internal/write/replay-guard.lua
if not first_delivery(next_key(), next_arg(), next_arg()) then
  return {'ok'}
end
local newest = next_arg()
if tonumber(newest) > tonumber(redis.call('HGET', KEYS[1], 'newest') or 0) then
  redis.call('HSET', KEYS[1], 'newest', newest)
end

local erased = next_arg() == '1' and next_key()
erased = erased and redis.call('EXISTS', erased) == 1 and erased

-- The runs within a span as one list of distinct ids, each weighed by its age if there is a half-life.
local function gather(runs, mode, from, to, base, half_life)
  if #runs == 1 and not half_life and runs[1].second >= from and runs[1].second < to then
    return runs[1].ids, runs[1].values
  end
  local ids, values, place = {}, {}, {}
  for _, run in ipairs(runs) do
    if run.second >= from and run.second < to then
      local weight = half_life and 2 ^ ((run.second - base) / half_life) or 1
      for i, id in ipairs(run.ids) do
        local at = place[id]
        if at then
          values[at] = combine(mode, values[at], run.values[i] * weight)
        else
          at = #ids + 1
          place[id], ids[at], values[at] = at, id, run.values[i] * weight
        end
      end
    end
  end
  return ids, values
end

local function add_to_slot(key, slot, window, mode, runs)
  if window.kind == 'decay' then
    return merge(key, false, 'decay', gather(runs, 'decay', -math.huge, math.huge, slot.from, window.detail))
  elseif window.kind == 'all' then
    return merge(key, false, mode, gather(runs, mode, -math.huge, math.huge))
  end
  -- A window gets nothing that its buckets do not, or a rollover could not take it out again.
  return merge(key, false, mode, gather(runs, mode, math.max(slot.from, window.detail), slot.to))
end

local function read_runs()
  local runs = {}
  for r = 1, next_number() do
    local second, count, ids, values = next_number(), next_number(), {}, {}
    for i = 1, count do
      ids[i], values[i] = ARGV[arg_at + 2 * i - 1], tonumber(ARGV[arg_at + 2 * i])
    end
    arg_at = arg_at + 2 * count
    runs[r] = {second = second, ids = ids, values = values}
  end
  return runs
end

-- A rebuild leaves out what has been removed or cleared since its query.
local function drop_erased(scope, runs)
  local cleared = redis.call('SISMEMBER', erased, erasure(scope, '')) == 1
  for _, run in ipairs(runs) do
    local ids, values = {}, {}
    for i, id in ipairs(run.ids) do
      if not cleared and redis.call('SISMEMBER', erased, erasure(scope, id)) == 0 then
        ids[#ids + 1], values[#values + 1] = id, run.values[i]
      end
    end
    run.ids, run.values = ids, values
  end
end

local function add_to_scope(scopes, mode, windows, fields)
  local state, scope, runs = next_key(), next_arg(), read_runs()
  if erased then
    drop_erased(scope, runs)
  end
  local stored = redis.call('HMGET', state, unpack(fields))
  local is_new = not stored[1]
  local building, emptied = {}, {}
  local function changed(sweep_at)
    redis.call('ZADD', scopes, 'LT', sweep_at, scope)
    touch(state)
  end

  for w, window in ipairs(windows) do
    local keys, current, coming = next_window_keys(), parse_slot(stored[2 * w]), parse_slot(stored[2 * w + 1])
    -- After a long standstill all has faded, and new weights would overflow.
    if current and window.kind == 'decay' and window.from - current.from > 500 * window.detail then
      redis.call('UNLINK', keys.a, keys.b, keys.todo)
      redis.call('HDEL', state, 'n:' .. window.id)
      current, coming = nil, nil
    end
    -- A window starts empty here, unless older buckets may belong in it: then its first read builds it.
    if not current and (is_new or window.kind ~= 'buckets') then
      current = parse_slot(window.head)
      redis.call('HSET', state, 'w:' .. window.id, window.head)
      changed(window.overdue)
    end
    if current then
      emptied[#emptied + 1] = add_to_slot(keys[current.slot], current, window, mode, runs)
    end
    if coming then
      add_to_slot(keys[coming.slot], coming, window, mode, runs)
      building[#building + 1] = coming.progress ~= 'ready' and keys.todo or nil
    end
  end

  for _ = 1, next_number() do
    local key, name, from, to, expiry = next_key(), next_arg(), next_number(), next_number(), next_arg()
    if redis.call('HSETNX', state, 'b:' .. name, '') == 1 then
      changed(expiry)
    end
    emptied[#emptied + 1] = merge(key, true, mode, gather(runs, mode, from, to))
  end

  -- A build finds its ids by scanning, and would miss those that have just left.
  for _, todo in ipairs(building) do
    for _, ids in ipairs(emptied) do
      redis.call('SADD', todo, unpack(ids))
    end
  end
end

for _ = 1, next_number() do
  local scopes, mode, windows, fields = next_key(), next_arg(), {}, {'rev'}
  for w = 1, next_number() do
    local id, kind, from, to = next_arg(), next_arg(), next_arg(), next_arg()
    windows[w] = {id = id, kind = kind, from = tonumber(from), head = 'a ' .. from .. ' ' .. to}
    windows[w].detail = next_number()
    windows[w].overdue = next_arg()
    fields[2 * w], fields[2 * w + 1] = 'w:' .. id, 'n:' .. id
  end
  for _ = 1, next_number() do
    add_to_scope(scopes, mode, windows, fields)
  end
end
return {'ok'}
