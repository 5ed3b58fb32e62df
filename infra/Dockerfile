# From the project's root: docker build -f infra/Dockerfile -t stockline .

FROM node:26-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack && npm prune --omit=dev \
  && mkdir /app && tar -xzf stockline-*.tgz -C /app --strip-components=1 && mv node_modules /app

FROM node:26-bookworm-slim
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
