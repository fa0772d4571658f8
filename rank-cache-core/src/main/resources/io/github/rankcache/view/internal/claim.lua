-- Moves the next page of pending views into a claim. A claim that is still open is returned instead.
-- KEYS: state, pending, claimed
-- ARGV: a new token, HSCAN cursor, page size
-- Result: {next cursor, or '' if no page was read}, and if there is a claim also
--   {position, epoch, its sequence number, the token before it, its token, its time, id, views, id, views...}
--#include state.lua
local state = open_state(KEYS[1])
local cursor, views = '', nil
if state.claim then
  views = redis.call('HGETALL', KEYS[3])
else
  local page = redis.call('HSCAN', KEYS[2], ARGV[2], 'COUNT', ARGV[3])
  cursor, views = page[1], page[2]
  if #views == 0 then
    return {cursor}
  end
  local ids, sum = {}, 0
  for i = 1, #views, 2 do
    ids[#ids + 1] = views[i]
    sum = sum + views[i + 1]
  end
  -- Deleting first lets the script run on a Redis that is out of memory.
  call_sliced('HDEL', KEYS[2], ids, 1)
  call_sliced('HSET', KEYS[3], views, 1)
  state.claim, state.claimed_at = ARGV[1], whole(now_micros())
  redis.call('HSET', KEYS[1], 'claim', state.claim, 'claim_views', whole(sum), 'claimed_at', state.claimed_at,
    'claim_ends_scan', cursor == '0' and 1 or 0)
end

local result = {cursor, state.position, state.epoch, state.seq + 1, state.last, state.claim, state.claimed_at}
for i = 1, #views do
  result[7 + i] = views[i]
end
return result
