-- Reads one page of a hash.
-- KEYS: the hash
-- ARGV: cursor
-- Result: the next cursor, the time in ms, then field, value, field, value
--#include ../keys/index.lua
local next_cursor, entries = unpack(redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 500))
table.insert(entries, 1, now_millis())
table.insert(entries, 1, next_cursor)
return entries
