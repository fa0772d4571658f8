-- Deletes a window of a scope that a wrong clock has rolled ahead. It is then built anew.
-- KEYS: the common ones, state, the window's five
-- Arguments: window (its id)
-- Result: {'ok'} or {'stale'}
--#include ../layout/common.lua
unlink_window(window_keys(5))
redis.call('HDEL', KEYS[4], 'w:' .. args.window, 'n:' .. args.window, 'h:' .. args.window)
bump_rev(KEYS[4])
return {'ok'}
