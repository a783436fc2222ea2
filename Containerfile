# Untested: no container engine was at hand. docs/running/scaling.md says how to use it.
FROM python:3.13-slim
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[cluster]" \
    && rm -r /source \
    && useradd --uid 1000 --create-home hearthwatch \
    && install --directory --owner hearthwatch --mode 700 /data /var/cache/hearthwatch
USER hearthwatch
ENV HEARTHWATCH_DB=/data/hearthwatch.db NUMBA_CACHE_DIR=/var/cache/hearthwatch
# Compiling now spares each new worker some 20 s.
RUN python -c "from hearthwatch.monitor import load_engine; load_engine()"
VOLUME /data
EXPOSE 8350
ENTRYPOINT ["hearthwatch"]
CMD ["serve", "--host", "0.0.0.0"]
