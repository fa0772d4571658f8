-- Notes that a read of hidden-query begins, and which hide or show was the last one before it.
-- KEYS: the common ones
-- Arguments: read (its name)
-- Result: {'ok'} or {'stale'}
--#include ../layout/common.lua
redis.call('HSET', KEYS[1], 'hidden-read', args.read .. ' ' .. hides)
return {'ok'}
