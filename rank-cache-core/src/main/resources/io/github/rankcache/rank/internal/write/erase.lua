-- Takes ids, or everything, out of some scopes.
-- KEYS: the common ones, writers, and those that the arguments point to
-- Arguments: writer, sequence, scopes
--   scope: name, rev (as the caller read it), mode, ties, scopesKey, stateKey,
--     windowKeys, bucketKeys, first (a position in ARGV), count (of its ids; 0 for everything)
-- List: ids
-- Result: {'ok'}, or {'stale'} if the layout or a scope's list of keys has changed
--#include ../layout/common.lua
--#include ../layout/scores.lua
--#include ../layout/slots.lua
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
  if #ids == 0 then
    clear(scope)
  else
    remove_ids(scope, ids)
  end
end
return {'ok'}
