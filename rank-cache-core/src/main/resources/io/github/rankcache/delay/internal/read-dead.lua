-- Reads one page of dead tasks, the newest first.
-- KEYS: see queue.lua
-- ARGV: cursor (+inf at first), most tasks to read
-- Result: {the next cursor, or '' if there were no tasks; then for each task: id, payload, attempt}
--#include queue.lua
local cursor, wanted = ARGV[1], ARGV[2]

local page = redis.call('ZREVRANGEBYSCORE', DEAD, cursor, '-inf', 'WITHSCORES', 'LIMIT', 0, math.min(wanted, 200))
local reply, bytes = {''}, 0
for i = 1, #page, 2 do
  if bytes >= REPLY_BYTES then
    break
  end
  reply[1] = '(' .. page[i + 1]
  bytes = bytes + append_task(reply, page[i])
end
return reply
