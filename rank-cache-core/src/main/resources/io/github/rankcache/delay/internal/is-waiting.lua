-- Tells whether a task is waiting for an attempt.
-- KEYS: see queue.lua
-- ARGV: id
-- Result: {1} or {0}
--#include queue.lua
local id = ARGV[1]

return {redis.call('ZSCORE', DUE, id) and 1 or redis.call('HEXISTS', DATA, 'n:' .. id)}
