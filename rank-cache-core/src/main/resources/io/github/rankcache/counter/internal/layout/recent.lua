-- A copy of the batches that a shard has taken since its last sync, one to a line. Should Redis turn out to have gone back
-- in time, this tells the views that came afterwards from those that SQL may have.
-- A batch is {sent = when it was first sent, time = as in the notes of days or false, amounts = by id},
-- and has resets = true if its ids were reset.
local RECENT_BYTES = 128 * 1024

local function add_recent(key, batch)
  if redis.call('APPEND', key, '\n' .. cjson.encode(batch)) > RECENT_BYTES then
    redis.call('SET', key, redis.call('GETRANGE', key, -RECENT_BYTES / 2, -1))
  end
end

-- Returns the batches that were first sent after a time. What comes before the first line break is cut short.
local function recent_after(key, micros)
  local batches = {}
  for line in string.gmatch(redis.call('GET', key) or '', '\n([^\n]+)') do
    local batch = cjson.decode(line)
    if batch.sent - micros > 0 then
      batches[#batches + 1] = batch
    end
  end
  return batches
end
