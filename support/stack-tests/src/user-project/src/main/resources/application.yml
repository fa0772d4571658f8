spring.application.name: blog
rankcache:
  boards.hot-posts:
    windows: 7d
    query: >
      select post_id as id, created_at as event_time from comment
      where created_at >= :since and created_at < :until
    details: post
    views: post
  views.post:
    table: post
    path: /posts/{id}
  caches.post:
    query: select id, title from post
