-- Takes ids, or everything, out of some scopes.
-- KEYS: the common ones, writers, and those that the arguments point to
-- Arguments: writer, sequence, scopes, viewsOnly (which takes the same points out of every scope)
--   scope: name, rev (as the caller read it), mode, ties, scopesKey, stateKey,
--     windowKeys, bucketKeys, first (a position in ARGV), count (of its ids; 0 for everything),
--     sum (false, or a generation as in scope.lua with this scope and one that holds its points too, and loses them)
-- List: ids
-- Result: {'ok'}, or {'stale'} if the layout or a scope's list of keys has changed
--#include ../layout/common.lua
--#include ../layout/scores.lua
--#include ../layout/slots.lua
--#include ../layout/scope.lua
--#include ../../../internal/write/replay-guard.lua
local guard = KEYS[4]

local function clear(scope)
  for _, at in ipairs(scope.windowKeys) do
    unlink_window(window_keys(at))
  end
  for _, at in ipairs(scope.bucketKeys) do
    redis.call('UNLINK', KEYS[at])
  end
  redis.call('UNLINK', KEYS[scope.stateKey])
  redis.call('ZREM', KEYS[scope.scopesKey], scope.name)
end

-- Once the board itself may lack points that its scopes have, no value of it is taken past 0.
local is_partial = redis.call('HEXISTS', KEYS[1], 'partial') == 1

-- Returns the ids that have a value in a scope, and what takes that out of the board itself.
local function opposites(rule, ids, values, weight, read_totals)
  local found, changes, totals = {}, {}, is_partial and read_totals()
  for i, id in ipairs(ids) do
    local score = values[i] and (rule.timed and values[i].score or values[i] * weight) or 0
    if totals then
      local total = totals[i] and (rule.timed and totals[i].score or totals[i]) or 0
      score = score * total <= 0 and 0 or abs(score) > abs(total) and total or score
    end
    if score ~= 0 then
      found[#found + 1], changes[#found + 1] = id, rule.timed and {score = -score, time = 0} or -score
    end
  end
  return found, changes
end

local function take_out_of_board(generation, ids)
  local scope, board = unpack(generation.scopes)
  local rule, emptied = rule_of(generation.mode, generation.ties), {}
  local scope_open, open = open_windows(generation, scope), open_windows(generation, board)

  local function change_window(w, window_rule, found, changes, weight_in)
    for _, slot in pairs({open[w].current, open[w].coming}) do
      local weight, weighed = weight_in(slot), {}
      for i = 1, weight and #found or 0 do
        weighed[i] = weight == 1 and changes[i] or changes[i] * weight
      end
      emptied[#emptied + 1] = weight and merge_into_slot(open[w].keys[slot.slot], window_rule, found, weighed) or nil
    end
  end

  for name, at in pairs(scope.bucketKeys) do
    local bucket = generation.buckets[name]
    local found, changes = opposites(rule, ids, read_values(KEYS[at], true, rule, ids), 1, function()
      return read_values(KEYS[board.bucketKeys[name]], true, rule, ids)
    end)
    if #found > 0 then
      emptied[#emptied + 1] = merge(open_bucket(generation, board, name), true, rule, found, changes)
      for w, window in ipairs(generation.windows) do
        change_window(w, rule, found, changes, function(slot)
          return window.unit == bucket.unit and bucket.from >= slot.from and bucket.from < slot.to and 1
        end)
      end
    end
  end

  for w, window in ipairs(generation.windows) do
    if window.kind ~= 'buckets' then
      local window_rule = window.kind == 'decay' and rule_of('decay', 'shared') or rule
      local source, current = scope_open[w].current, open[w].current
      local function weight(from, to)
        return window.kind == 'decay' and 2 ^ ((from.from - to.from) / window.halfLife) or 1
      end
      local values = read_slot(scope_open[w].keys[source.slot], window_rule, ids)
      local found, changes = opposites(window_rule, ids, values, weight(source, current), function()
        return read_slot(open[w].keys[current.slot], window_rule, ids)
      end)
      change_window(w, window_rule, found, changes, function(slot) return weight(current, slot) end)
    end
  end
  tell_builds(open, emptied)
end

local function remove_ids(scope, ids)
  local rule = rule_of(scope.mode, scope.ties)
  for _, at in ipairs(scope.windowKeys) do
    local keys = window_keys(at)
    store_in_slot(keys.a, rule, ids, {})
    store_in_slot(keys.b, rule, ids, {})
  end
  for _, at in ipairs(scope.bucketKeys) do
    redis.call('HDEL', KEYS[at], unpack(ids))
  end
end

for _, scope in ipairs(args.scopes) do
  if (redis.call('HGET', KEYS[scope.stateKey], 'rev') or '') ~= scope.rev then
    return {'stale'}
  end
end
if not first_delivery(guard, args.writer, args.sequence) then
  return {'ok'}
end
for _, scope in ipairs(args.scopes) do
  local ids = {unpack(ARGV, scope.first, scope.first + scope.count - 1)}
  if scope.sum then
    take_out_of_board(scope.sum, ids)
  elseif scope.name == '' and not args.viewsOnly then
    redis.call('HSET', KEYS[1], 'partial', 1)
  end
  if #ids == 0 then
    clear(scope)
  else
    remove_ids(scope, ids)
  end
end
return {'ok'}
