FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 DGM_DATA_DIR=/opt/series DGM_HOME=/var/lib/dgm
WORKDIR /opt/dgm

# With the redis extra, so that the same image runs `dgm worker`.
COPY requirements-redis.txt .
RUN pip install -r requirements-redis.txt
COPY . .
RUN pip install --no-deps .

# A mirror of the series, for builds that cannot reach GitHub.
ARG DGM_DATA_URL=""
RUN dgm fetch && chmod -R a+rX "$DGM_DATA_DIR" \
    && useradd --system --uid 10001 dgm && install -d -o dgm "$DGM_HOME"

USER 10001
VOLUME /var/lib/dgm
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8050/health')"]
CMD ["dgm", "serve", "--host", "0.0.0.0"]
