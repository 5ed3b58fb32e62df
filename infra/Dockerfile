# From the project's root: docker build -f infra/Dockerfile -t stockline .

# The full image has a compiler, for platforms that better-sqlite3 has no binary for.
FROM node:22-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack && npm prune --omit=dev \
  && mkdir /app && tar -xzf stockline-*.tgz -C /app --strip-components=1 && mv node_modules /app

FROM node:22-bookworm-slim
COPY --from=build /app /app
RUN chmod +x /app/dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/stockline \
  && install -d -o node -g node /data
# This is the image's `node` user. Kubernetes can check `runAsNonRoot` against a number only.
USER 1000:1000
WORKDIR /data
ENV NODE_ENV=production STOCKLINE_DATA_DIR=/data STOCKLINE_HTTP=0.0.0.0:7410
VOLUME /data
EXPOSE 7410
ENTRYPOINT ["stockline"]
CMD ["run"]
