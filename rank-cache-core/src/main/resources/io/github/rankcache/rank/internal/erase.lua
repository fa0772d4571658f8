-- Takes one id, or everything, out of some scopes.
-- KEYS: layout, writers, erased; per scope: scopes, state, three keys per window, buckets
-- ARGV: version, writer, sequence, id ('' for everything), number of scopes; per scope:
--   name, 1 if a rebuild is loading it, expected rev, windows, buckets
-- Result: {'ok'}, or {'stale'} if the layout or a scope's list of keys has changed
--#include scope.lua
--#include ../../internal/write/replay-guard.lua
local guard, erased, writer, sequence, id = next_key(), next_key(), next_arg(), next_arg(), next_arg()
local targets = {}
for t = 1, next_number() do
  local target = {scopes = next_key(), state = next_key(), name = next_arg(), loading = next_arg() == '1'}
  if (redis.call('HGET', target.state, 'rev') or '') ~= next_arg() then
    return {'stale'}
  end
  target.windows = key_at + 1
  target.buckets = target.windows + 3 * next_number()
  target.last = target.buckets + next_number() - 1
  targets[t], key_at = target, target.last
end
if not first_delivery(guard, writer, sequence) then
  return {'ok'}
end

for _, target in ipairs(targets) do
  if target.loading then
    redis.call('SADD', erased, erasure(target.name, id))
  end
  if id == '' then
    redis.call('UNLINK', target.state, unpack(KEYS, target.windows, target.last))
    redis.call('ZREM', target.scopes, target.name)
  else
    for k = target.windows, target.buckets - 1, 3 do
      redis.call('ZREM', KEYS[k], id)
      redis.call('ZREM', KEYS[k + 1], id)
    end
    for k = target.buckets, target.last do
      redis.call('HDEL', KEYS[k], id)
    end
  end
end
return {'ok'}
