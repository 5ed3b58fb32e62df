# One broker, a registry and every service, for trying Stockline on one machine:
#   for name in PEER READ WRITE; do export STOCKLINE_${name}_TOKEN=$(openssl rand -hex 32); done
#   docker compose -f infra/compose.yaml up --build
name: stockline

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,CONTROLLER://:9093,INTERNAL://:9094
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9094 --list
      interval: 10s
      retries: 12

  registry:
    image: confluentinc/cp-schema-registry:8.1.0
    ports: ["127.0.0.1:8081:8081"]
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:9094
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8081"]
      interval: 5s
      retries: 24
    depends_on:
      kafka: { condition: service_healthy }

  stockline:
    build: { context: .., dockerfile: infra/Dockerfile }
    ports: ["127.0.0.1:7410:7410"]
    environment:
      KAFKA_BOOTSTRAP_SERVERS: kafka:9094
      SCHEMA_REGISTRY_URL: http://registry:8081
      STOCKLINE_ADVERTISE: 127.0.0.1:7410
      STOCKLINE_PEER_TOKEN: ${STOCKLINE_PEER_TOKEN:?set it to a long random string}
      STOCKLINE_READ_TOKEN: ${STOCKLINE_READ_TOKEN:?set it to another long random string}
      STOCKLINE_WRITE_TOKEN: ${STOCKLINE_WRITE_TOKEN:?set it to a third long random string}
    volumes: ["stockline:/data"]
    read_only: true
    tmpfs: [/tmp]
    init: true
    restart: on-failure
    depends_on:
      registry: { condition: service_healthy }

volumes:
  kafka:
  stockline:
