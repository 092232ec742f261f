FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/highlow \
    && /opt/highlow/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres]"

FROM python:3.13-slim
COPY --from=build /opt/highlow /opt/highlow
RUN useradd --uid 10001 highlow && install --directory --owner highlow /data
USER 10001
# With no database URL, the SQLite file is made here, and outlives the container.
VOLUME /data
WORKDIR /data
ENV PATH=/opt/highlow/bin:$PATH HIGHLOW_HOST=0.0.0.0
EXPOSE 8000
CMD ["highlow", "serve"]
