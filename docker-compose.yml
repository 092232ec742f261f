services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: highlow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-highlow}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it first sets itself up, the server listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, highlow]
      interval: 2s
      retries: 30

  api:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      database:
        condition: service_healthy
    environment:
      HIGHLOW_DATABASE_URL: postgresql://highlow@database/highlow
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:-highlow}
      HIGHLOW_WORKERS: 2
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/health/ready")
      interval: 10s
      start_period: 20s

volumes:
  data:
