spring:
  application.name: blog
  main.banner-mode: "off"
  jpa.hibernate.ddl-auto: create
rankcache:
  timeout: 10s
  # Short, so that any work in the background would show.
  follow-interval: 20ms
  follow-budget: 100%
  tasks.poll-interval: 20ms
  boards:
    hot:
      windows: 7d, all
      query: select post_id as id, created_at as event_time from comment where created_at >= :since and created_at < :until
      hidden-query: select id from post where hidden
      details: post
      counts: comments
      local-ttl: 1h
    read:
      windows: 7d
      details: lazy
      views: post
    manual.windows: all
  views.post:
    table: post
    daily-table: post_daily
    sync-interval: 20ms
    once-per: 30m
    boards.read: 1
  counters.comments:
    table: post
    count-column: comment_count
    query: select post_id as id, count(*) as total from comment group by post_id
  caches:
    post:
      query: select id, title from post
      prefix: "post:"
      local: true
    lazy:
      query: select id, title from post
      preload: none
    titles.handler: titles
