-- Appends a batch's entries to a list, once. Its memo is the length that the list had before.
-- KEYS: the guard, the list
-- ARGV: writer, sequence, the entries
-- Result: {the memo}
--#include replay-guard.lua
local first, memo = first_delivery(KEYS[1], ARGV[1], ARGV[2])
if first then
  memo = redis.call('LLEN', KEYS[2]) .. ' before'
  for i = 3, #ARGV do
    redis.call('RPUSH', KEYS[2], ARGV[i])
  end
  keep_memo(memo)
end
return {memo}
