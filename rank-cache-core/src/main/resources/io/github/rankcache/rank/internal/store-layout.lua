-- Replaces a board's layout, unless it has changed or an event has been written past the cutoff of a generation that begins here.
-- KEYS: layout
-- ARGV: expected version ('' for none), new version, JSON, format, that cutoff (0 for none)
-- Result: {'ok'} or {'stale'}
local stored = redis.call('HMGET', KEYS[1], 'version', 'newest')
local cutoff = tonumber(ARGV[5])
if (stored[1] or '') ~= ARGV[1] or (cutoff > 0 and tonumber(stored[2] or 0) >= cutoff) then
  return {'stale'}
end
redis.call('HSET', KEYS[1], 'version', ARGV[2], 'layout', ARGV[3], 'format', ARGV[4])
return {'ok'}
