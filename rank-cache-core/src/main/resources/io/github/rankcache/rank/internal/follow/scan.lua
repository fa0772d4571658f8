-- Reads hashes and sorted sets, one after the other, until it has about a thousand entries or 50 kB.
-- KEYS: the keys
-- ARGV: the cursor in the first
-- Result: {how many keys are done, the cursor in the next, then for each page: its key's index from 0, its length, its
--   fields and values}
local cursor, done, result, bytes = ARGV[1], 0, {0, ''}, 0
while done < #KEYS and #result < 2000 and bytes < 50000 do
  local kind = redis.call('TYPE', KEYS[done + 1]).ok
  local page = kind == 'none' and {'0', {}} or redis.call(kind == 'zset' and 'ZSCAN' or 'HSCAN', KEYS[done + 1], cursor, 'COUNT', 250)
  local size = #result
  result[size + 1], result[size + 2] = done, #page[2]
  for i, text in ipairs(page[2]) do
    result[size + 2 + i], bytes = text, bytes + #text
  end
  cursor = page[1]
  done = cursor == '0' and done + 1 or done
end
result[1], result[2] = done, cursor
return result
