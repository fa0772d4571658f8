spring:
  application:
    name: bare
rankcache:
  boards:
    players:
      windows: 7d, all
      details: player
  views:
    page:
      once-per: 30m
  caches:
    player:
      handler: players
