-- Tells whether a task is waiting for a run.
-- KEYS: see queue.lua
-- ARGV: id
-- Result: {1} or {0}
--#include queue.lua
return {redis.call('ZSCORE', DUE, ARGV[1]) and 1 or redis.call('HEXISTS', DATA, 'n:' .. ARGV[1])}
