FROM python:3.11-slim AS build
RUN python -m venv /opt/puzzlemill
WORKDIR /source
COPY . .
RUN /opt/puzzlemill/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --create-home --uid 1000 puzzlemill && install -d -o puzzlemill /var/cache/puzzlemill
COPY --from=build /opt/puzzlemill /opt/puzzlemill
ENV PATH=/opt/puzzlemill/bin:$PATH PUZZLEMILL_CACHE_DIR=/var/cache/puzzlemill
USER puzzlemill
WORKDIR /home/puzzlemill
CMD ["puzzlemill", "worker"]
