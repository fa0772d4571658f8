-- Replaces a board's layout, unless it has changed or an event has been written past the cutoff of a generation that begins here.
-- KEYS: layout, erased
-- ARGV: expected version ('' for none), new version, JSON, format, that cutoff (0 for none), the newest event that the caller saw,
--   1 if the same rebuild goes on
-- Result: {'ok'} or {'stale'}
local stored = redis.call('HMGET', KEYS[1], 'version', 'newest')
local cutoff, newest = tonumber(ARGV[5]), tonumber(stored[2] or 0)
if (stored[1] or '') ~= ARGV[1] or (cutoff > 0 and newest >= cutoff and newest > tonumber(ARGV[6])) then
  return {'stale'}
end
redis.call('HSET', KEYS[1], 'version', ARGV[2], 'layout', ARGV[3], 'format', ARGV[4])
if ARGV[7] == '0' then
  redis.call('UNLINK', KEYS[2])
end
if cutoff > 0 and newest >= cutoff then
  redis.call('HSET', KEYS[1], 'newest', cutoff - 1)
end
return {'ok'}
