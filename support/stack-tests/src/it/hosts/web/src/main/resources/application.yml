spring:
  application:
    name: web
  main:
    lazy-initialization: true
management:
  endpoints:
    web:
      exposure:
        include: health, metrics, rankcache
  endpoint:
    health:
      show-details: always
rankcache:
  boards:
    hot:
      query: select post_id as id, created_at as event_time from comment
      details: post
      views: post
  views:
    post:
      table: post
      path: /posts/{id}
      sync-interval: 1h
  caches:
    post:
      query: select id, title from post
