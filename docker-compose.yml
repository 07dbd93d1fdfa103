# Hopline with a separate worker, MongoDB and Redis:
#
#   docker compose up -d
#   docker compose logs server    # shows the admin sign-in and API key after the first start
#
# Set HOPLINE_BASE_URL to the address that visitors use. MongoDB and Redis have no passwords here,
# so they are on a network that only the server and the worker can reach.
#
# For automatic HTTPS, give an https base URL and also set:
#
#   HOPLINE_HTTPS_ADDR=:443 HOPLINE_HTTPS_PORT=443 HOPLINE_PORT=80
name: hopline

x-hopline: &hopline
  build: .
  restart: unless-stopped
  # A clean stop stores the last clicks in MongoDB.
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, stores]
  depends_on:
    mongo: { condition: service_healthy }
    redis: { condition: service_healthy }

x-settings: &settings
  HOPLINE_MONGO_URL: mongodb://mongo:27017/hopline?replicaSet=hopline
  HOPLINE_REDIS_URL: redis://redis:6379
  HOPLINE_BASE_URL: ${HOPLINE_BASE_URL:-http://localhost:8080}
  # Those with no value are passed on if they are set. docs/configuration.md has their defaults.
  HOPLINE_SAFE_BROWSING_KEY:
  HOPLINE_SAFE_BROWSING_BUDGET:
  HOPLINE_WEB_RISK_KEY:
  HOPLINE_WEB_RISK_BUDGET:
  HOPLINE_CAUTION_PAGE:
  HOPLINE_CDN_MAX_AGE:
  HOPLINE_HTTPS_ONLY:
  HOPLINE_TRASH_RETENTION:

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 5
  start_period: 60s

services:
  server:
    <<: *hopline
    environment:
      <<: *settings
      HOPLINE_EMBEDDED_WORKER: "false"
      HOPLINE_ADMIN_EMAIL:
      HOPLINE_ADMIN_API_KEY:
      HOPLINE_OPEN_SIGNUP:
      HOPLINE_OPEN_WORKSPACES:
      HOPLINE_ANONYMOUS_LINKS:
      HOPLINE_OIDC_ISSUER:
      HOPLINE_OIDC_CLIENT_ID:
      HOPLINE_OIDC_CLIENT_SECRET:
      HOPLINE_OIDC_DOMAINS:
      HOPLINE_OIDC_GROUPS:
      HOPLINE_OIDC_WORKSPACE:
      HOPLINE_OIDC_ROLE:
      HOPLINE_PASSWORDS:
      HOPLINE_SMTP_URL:
      HOPLINE_MAIL_FROM:
      HOPLINE_QUOTA_ANONYMOUS:
      HOPLINE_QUOTA_REGISTERED:
      HOPLINE_QUOTA_PREMIUM:
      HOPLINE_REQUEST_RATE:
      HOPLINE_CORS_ORIGINS:
      # A proxy on the host or in another container is not on this container's loopback, so list it here.
      HOPLINE_TRUSTED_PROXIES:
      HOPLINE_HSTS:
      HOPLINE_NOT_FOUND_RATE:
      HOPLINE_REPORT_RATE:
      HOPLINE_ABUSE_CONTACT:
      HOPLINE_HTTPS_ADDR:
      HOPLINE_ACME_EMAIL:
      HOPLINE_ACME_DIRECTORY:
      # This file must also be mounted here.
      HOPLINE_QR_LOGO:
    ports:
      - "${HOPLINE_PORT:-8080}:8080"
      # 0 takes a free port, so that an installation without HTTPS collides with nothing.
      - "${HOPLINE_HTTPS_PORT:-0}:443"
    volumes:
      - server-data:/data
    healthcheck:
      <<: *health
      test: [CMD, hopline, health]

  worker:
    <<: *hopline
    command: [hopline-worker]
    environment:
      <<: *settings
      # A list that is a file must also be mounted here.
      HOPLINE_BLOCKLISTS:
      HOPLINE_RECHECK_INTERVAL:
      HOPLINE_PROVIDER_INTERVAL:
      HOPLINE_DEAD_LINK_INTERVAL:
      HOPLINE_DNS_RESOLVER:
      HOPLINE_CDN_PURGE_URL:
      HOPLINE_CDN_PURGE_METHOD:
      HOPLINE_CDN_PURGE_HEADERS:
      HOPLINE_CDN_PURGE_BODY:
    volumes:
      - worker-data:/data
    healthcheck:
      <<: *health
      test: [CMD, hopline-worker, health]

  mongo:
    image: mongo:8.0
    user: mongodb
    # One member has no other to hand its clients to, so it need not wait when it stops.
    # The eviction settings make bulk creation cheaper: see docs/operations.md.
    command: >-
      mongod --replSet hopline --bind_ip_all --quiet
      --setParameter shutdownTimeoutMillisForSignaledShutdown=0
      --wiredTigerEngineConfigString
      eviction_dirty_target=35,eviction_dirty_trigger=55,eviction_updates_target=30,eviction_updates_trigger=50
    environment:
      # The image turns on an allocator mode that crashes, or refuses to start, on Linux 6.19 and later (SERVER-121912).
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    restart: unless-stopped
    stop_grace_period: 60s
    networks: [stores]
    ulimits:
      nofile: 64000
    volumes:
      - mongo-data:/data/db
      - mongo-config:/data/configdb
    healthcheck:
      <<: *health
      # The first check initiates the replica set. All pass only once it takes writes.
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - |
          if (!db.hello().setName) rs.initiate({ _id: "hopline", members: [{ _id: 0, host: "mongo:27017" }] });
          quit(db.hello().isWritablePrimary ? 0 : 1);

  # Redis holds only what can be rebuilt, so it keeps nothing on disk. volatile-lru evicts cache
  # entries and never tasks.
  redis:
    image: redis:8.8
    user: redis
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory, 1gb, --maxmemory-policy, volatile-lru]
    restart: unless-stopped
    networks: [stores]
    tmpfs: [/data]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, ping]

networks:
  stores:
    internal: true

volumes:
  server-data:
  worker-data:
  mongo-data:
  mongo-config:
