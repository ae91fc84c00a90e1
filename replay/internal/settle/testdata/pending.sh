#!/bin/sh
# One script reads all states at one instant, so a job cannot move between them unseen.
exec redis-cli -p "$APP_REDIS_PORT" eval "return redis.call('llen', KEYS[1]) + redis.call('llen', KEYS[2]) + redis.call('zcard', KEYS[3])" \
    3 bull:refund:wait bull:refund:active bull:refund:delayed
