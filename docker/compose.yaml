# Three replicas behind a caching nginx: docker compose -f docker/compose.yaml up --build
x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  seedbed:
    <<: *confined
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      - SEEDBED_TOKEN # passed on if it is set
    stop_grace_period: 15s # above the server's own 10
    deploy:
      replicas: 3
      resources:
        limits:
          cpus: "2"
          memory: 5G # holds all that the server's default limits allow

  nginx:
    <<: *confined
    image: nginx:stable
    entrypoint: [nginx, -g, "daemon off;"]
    user: "65534:65534"
    depends_on:
      seedbed:
        condition: service_healthy
    ports:
      - "${SEEDBED_PUBLISH:-127.0.0.1:8080}:8080"
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - /tmp # the cache and uploads, on disk
