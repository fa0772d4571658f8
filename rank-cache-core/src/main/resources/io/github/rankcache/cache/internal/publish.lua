-- Sends a message to all nodes.
-- KEYS: any key, which only picks the server
-- ARGV: channel, message
-- Result: {}
redis.call('PUBLISH', ARGV[1], ARGV[2])
return {}
