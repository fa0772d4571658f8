-- Works out the values of some ids in one window of a scope from its buckets. It may be repeated.
-- KEYS: the common ones, and those that the arguments point to
-- Arguments: mode, ties, window (its id), scopes
--   scope: rev (as the caller read it), stateKey, windowKeys, slots, first (a position in ARGV), count
--   slot: name, firstBucketKey, buckets (their number)
-- List: ids
-- Result: {'ok'} or {'stale'}. A scope whose list of keys has changed is skipped, and its index from 0 follows the 'ok'.
--#include ../layout/common.lua
--#include ../layout/scores.lua
--#include ../layout/slots.lua
local rule, result = rule_of(args.mode, args.ties), {'ok'}
for s, scope in ipairs(args.scopes) do
  local stored = redis.call('HMGET', KEYS[scope.stateKey], 'rev', 'n:' .. args.window)
  local keys, coming = window_keys(scope.windowKeys), parse_slot(stored[2])
  if stored[1] ~= scope.rev or (coming and #scope.slots == 1) then
    result[#result + 1] = s - 1
  else
    local ids = {unpack(ARGV, scope.first, scope.first + scope.count - 1)}
    for _, slot in ipairs(scope.slots) do
      local values = {}
      for at = slot.firstBucketKey, slot.firstBucketKey + slot.buckets - 1 do
        local found = redis.call('HMGET', KEYS[at], unpack(ids))
        for i = 1, #ids do
          values[i] = found[i] and combined(rule, values[i], rule.parse(found[i])) or values[i]
        end
      end
      local left = store_in_slot(keys[slot.name], rule, ids, values)
      if left and coming and coming.progress ~= 'ready' then
        redis.call('SADD', keys.todo, unpack(left))
      end
    end
  end
end
return result
