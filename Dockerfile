FROM node:24-slim AS dashboard
WORKDIR /src/internal/web/dashboard/ui
COPY internal/web/dashboard/ui/package.json internal/web/dashboard/ui/package-lock.json internal/web/dashboard/ui/.npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY schema.graphqls /src/
COPY internal/web/dashboard/ui ./
RUN npm run build

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=dashboard /src/internal/web/dashboard/built/app internal/web/dashboard/built/app
RUN make --assume-old=dashboard build

# The image has no MongoDB or Redis: set HOPLINE_MONGO_URL and HOPLINE_REDIS_URL.
FROM alpine:3.22
RUN addgroup -S -g 10001 hopline \
    && adduser -S -H -u 10001 -G hopline hopline \
    && install -d -o hopline -g hopline -m 0700 /data
COPY --from=build /src/bin/hopline /src/bin/hopline-worker /usr/local/bin/

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV HOPLINE_DATA_DIR=/data \
    HOPLINE_ADDR=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
# A container that runs hopline-worker checks with "hopline-worker health" instead.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["hopline", "health"]
CMD ["hopline"]
